package io.convoy.spark.rows;

import io.convoy.engine.Batch;
import java.io.Serializable;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.spark.sql.types.DataType;

/** The form in which a row's results are given to Spark. */
public sealed interface Output extends Serializable permits Single, SeveralOutputs {
  DataType dataType();

  /** Whether another call can take it as it lies on the device. */
  boolean staysOnDevice();

  /**
   * Copies a row's results out of their batch.
   *
   * @param origin for an image: the file that it came from, or nothing
   * @param memory gives an array of at least the asked size, which the value goes on using
   */
  Object toValue(List<Batch.Result> results, String origin, IntFunction<byte[]> memory);
}
