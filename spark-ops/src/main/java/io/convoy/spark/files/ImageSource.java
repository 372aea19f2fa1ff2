package io.convoy.spark.files;

import static io.convoy.tensor.Checks.require;

import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * The format {@code convoy_images}. It writes through Spark's older interface, since the newer one
 * refuses the default save mode.
 */
public final class ImageSource
    implements DataSourceRegister, TableProvider, CreatableRelationProvider {
  public static final String NAME = "convoy_images";

  @Override
  public String shortName() {
    return NAME;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    return FileRows.SCHEMA;
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    return new ImageTable(SparkSession.active(), new CaseInsensitiveStringMap(options));
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context,
      SaveMode mode,
      scala.collection.immutable.Map<String, String> options,
      Dataset<Row> rows) {
    require(options.contains("path"), "Missing path: give %s the folder to write", NAME);
    require(
        !options.contains("__partition_columns"),
        "Cannot partition %s: put the sub-folder into relative_path",
        NAME);
    new ImageWriter(rows.sparkSession(), options.apply("path"), mode, options).write(rows);
    return new BaseRelation() {
      @Override
      public SQLContext sqlContext() {
        return context;
      }

      @Override
      public StructType schema() {
        return FileRows.SCHEMA;
      }
    };
  }
}
