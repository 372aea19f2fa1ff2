package io.convoy.spark.sql;

import io.convoy.spark.plan.BatchingRule;
import io.convoy.spark.plan.BatchingStrategy;
import io.convoy.spark.plan.RowCopies;
import io.convoy.spark.plan.Seqs;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Tuple3;
import scala.runtime.BoxedUnit;

/** Adds the functions and their planning to each session. The plugin installs it. */
public final class ConvoyExtensions implements SparkSessionExtensionsProvider {
  private static final String SETTING = "spark.sql.extensions";

  /** Adds this class to the application's extensions. */
  public static void listIn(SparkConf conf) {
    if (!isListedIn(conf)) {
      String others = conf.get(SETTING, "");
      conf.set(SETTING, (others.isBlank() ? "" : others + ",") + ConvoyExtensions.class.getName());
    }
  }

  static boolean isListedIn(SparkConf conf) {
    return conf.get(SETTING, "").contains(ConvoyExtensions.class.getName());
  }

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    for (SqlFunction function : SqlFunction.values()) {
      extensions.injectFunction(
          new Tuple3<>(
              new FunctionIdentifier(function.sqlName()),
              function.info(),
              arguments -> CallCache.call(function, Seqs.toList(arguments))));
    }
    extensions.injectCheckRule(session ->
        plan -> {
          addLastRule(session.sessionState().experimentalMethods());
          return BoxedUnit.UNIT;
        });
    extensions.injectPlannerStrategy(session -> new BatchingStrategy());
    extensions.injectColumnar(session ->
        new ColumnarRule() {
          @Override
          public Rule<SparkPlan> postColumnarTransitions() {
            return new RowCopies();
          }
        });
    return BoxedUnit.UNIT;
  }

  /**
   * Spark's extensions have no hook at the end of the optimiser, but the session has a list. That
   * is checked for each query, since others may replace it.
   */
  private static synchronized void addLastRule(ExperimentalMethods methods) {
    List<Rule<LogicalPlan>> rules = new ArrayList<>(Seqs.toList(methods.extraOptimizations()));
    if (rules.stream().noneMatch(BatchingRule.class::isInstance)) {
      rules.add(new BatchingRule());
      methods.extraOptimizations_$eq(Seqs.of(rules));
    }
  }
}
