package io.convoy.spark.sql;

import org.apache.spark.SparkEnv;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import scala.Tuple3;
import scala.runtime.BoxedUnit;

/**
 * Spark finds this class in the jar by itself. In an application without the plugin, it makes each
 * function say what to set, where Spark would say that there is no such function.
 */
public final class MissingPlugin implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    if (!ConvoyExtensions.isListedIn(SparkEnv.get().conf())) {
      for (SqlFunction function : SqlFunction.values()) {
        extensions.injectFunction(
            new Tuple3<>(
                new FunctionIdentifier(function.sqlName()),
                function.info(),
                arguments -> {
                  throw new IllegalArgumentException(
                      "Cannot call "
                          + function.sqlName()
                          + ": Convoy's plugin is not loaded. Set"
                          + " spark.plugins=io.convoy.spark.ConvoyPlugin before the application"
                          + " starts; a running one cannot take it up");
                }));
      }
    }
    return BoxedUnit.UNIT;
  }
}
