package io.convoy.spark.sql;

import io.convoy.spark.plan.BatchingRule;
import io.convoy.spark.plan.Seqs;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Tuple3;
import scala.runtime.BoxedUnit;

/** Adds the functions and the batching rule to each session. The plugin installs it. */
public final class ConvoyExtensions implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    for (SqlFunction function : SqlFunction.values()) {
      extensions.injectFunction(
          new Tuple3<>(
              new FunctionIdentifier(function.sqlName()),
              function.info(),
              arguments -> function.call(Seqs.toList(arguments))));
    }
    extensions.injectColumnar(
        session ->
            new ColumnarRule() {
              @Override
              public Rule<SparkPlan> preColumnarTransitions() {
                return new BatchingRule();
              }
            });
    return BoxedUnit.UNIT;
  }
}
