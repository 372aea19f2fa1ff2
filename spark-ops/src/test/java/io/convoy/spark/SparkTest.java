package io.convoy.spark;

import io.convoy.spark.plan.ConvoyExec;
import io.convoy.spark.plan.Seqs;
import io.convoy.testing.Numbers;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.types.StructType;

/** A local session with the strictest Kryo settings, and helpers for tensors in rows. */
abstract class SparkTest {
  static final StructType TENSOR_ROWS =
      StructType.fromDDL("id int, x struct<shape: array<int>, data: array<float>>");

  final SparkSession spark = session();
  final Random random = new Random(7);

  private static SparkSession session() {
    return SparkSession.builder()
        .master("local[2]")
        .config("spark.plugins", ConvoyPlugin.class.getName())
        .config("spark.convoy.device", System.getProperty("convoy.test.device", "auto"))
        .config("spark.convoy.kernels", System.getProperty("convoy.test.kernels", "auto"))
        .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
        .config("spark.kryo.registrationRequired", true)
        .config("spark.kryo.classesToRegister", sinkStatusClass())
        .config("spark.ui.enabled", false)
        .config("spark.driver.host", "localhost")
        .config("spark.sql.shuffle.partitions", 2)
        .config("spark.sql.warehouse.dir", "target/warehouse")
        .getOrCreate();
  }

  /** Spark does not register what its own streaming sink sends, and moved it in version 4.1. */
  private static String sinkStatusClass() {
    return Stream.of("", "sinks.")
        .map(folder -> "org.apache.spark.sql.execution.streaming." + folder + "SinkFileStatus")
        .filter(name -> ClassLoader.getSystemResource(name.replace('.', '/') + ".class") != null)
        .findFirst()
        .orElseThrow();
  }

  static Row tensor(double[] values, Integer... shape) {
    return RowFactory.create(
        Seqs.of(List.of(shape)),
        Seqs.of(Arrays.stream(values).mapToObj(value -> (float) value).toList()));
  }

  Dataset<Row> tensors(Row... tensors) {
    return spark.createDataFrame(
        IntStream.range(0, tensors.length).mapToObj(i -> RowFactory.create(i, tensors[i])).toList(),
        TENSOR_ROWS);
  }

  static Weights weights(double[] values, int... shape) {
    float[] floats = new float[values.length];
    Numbers.tensor(values, shape).bytes().asFloatBuffer().get(floats);
    return Weights.of(floats, shape);
  }

  static double[] data(Row tensor) {
    return floats(tensor, 1);
  }

  static double[] floats(Row row, int field) {
    return row.<Float>getList(field).stream().mapToDouble(Float::doubleValue).toArray();
  }

  static List<Integer> shape(Row tensor) {
    return List.copyOf(tensor.getList(0));
  }

  /** One column of the first row. */
  static Row only(Dataset<Row> rows, Column column) {
    return rows.select(column).first().getStruct(0);
  }

  /** The sum of a metric over the batching operators of a query that has run. */
  static long metric(Dataset<Row> query, String name) {
    return operators(query).stream().mapToLong(exec -> exec.metrics().apply(name).value()).sum();
  }

  static List<ConvoyExec> operators(Dataset<Row> query) {
    return nodes(query)
        .filter(ConvoyExec.class::isInstance)
        .map(ConvoyExec.class::cast)
        .distinct()
        .toList();
  }

  /** A query's operators, from the top down, with those of its stages and subqueries. */
  static Stream<SparkPlan> nodes(Dataset<Row> query) {
    return below(query.queryExecution().executedPlan());
  }

  private static Stream<SparkPlan> below(SparkPlan plan) {
    List<SparkPlan> children =
        plan instanceof AdaptiveSparkPlanExec adaptive
            ? List.of(adaptive.executedPlan())
            : plan instanceof QueryStageExec stage
                ? List.of(stage.plan())
                : Stream.concat(
                        Seqs.toList(plan.children()).stream(),
                        Seqs.toList(plan.subqueries()).stream())
                    .toList();
    return Stream.concat(Stream.of(plan), children.stream().flatMap(SparkTest::below));
  }
}
