package io.convoy.spark.plan;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.paths.SparkPath;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.UserDefinedType;

/**
 * Spark's Parquet reader holds 4,096 rows at a time, which for photos is gigabytes. A scan that
 * brings images or tensors to Convoy gets a private session, whose batches are sized by bytes.
 */
final class ParquetBatches {
  private static final String ROWS_SETTING = "spark.sql.parquet.columnarReaderBatchSize";
  private static final String ROWS_OPTION = "convoy.batchRows";

  /** Small enough to be in the processor's cache still when Convoy reads it. */
  private static final long BATCH_BYTES = 512 << 10;

  /** A footer tells only of averages, and most footers are not read. */
  private static final int MOST_ROWS = 32;

  private static final int SAMPLED_FILES = 3;

  private ParquetBatches() {}

  static LogicalPlan apply(LogicalPlan node) {
    return node instanceof ConvoyBatch
        ? feeding(node, node.outputSet())
        : node.mapChildren(ParquetBatches::apply);
  }

  private static LogicalPlan feeding(LogicalPlan node, AttributeSet needed) {
    if (node instanceof LogicalRelation scan
        && scan.relation() instanceof HadoopFsRelation files
        && files.fileFormat() instanceof ParquetFileFormat
        && !files.options().contains(ROWS_OPTION)) {
      List<Attribute> columns = Seqs.toList(needed.toSeq());
      if (columns.stream().anyMatch(column -> column.dataType().existsRecursively(t -> bulky(t)))) {
        return Plans.withArgument(scan, 0, withBatches(files, rowsFor(files, columns)));
      }
    }
    if (node instanceof Project || node instanceof Filter) {
      AttributeSet read =
          node instanceof Filter ? needed.$plus$plus(node.references()) : node.references();
      return node.mapChildren(child -> feeding(child, read));
    }
    return node.mapChildren(child -> feeding(child, child.outputSet()));
  }

  private static boolean bulky(DataType type) {
    return type instanceof BinaryType
        || type instanceof ArrayType
        || type instanceof UserDefinedType;
  }

  private static HadoopFsRelation withBatches(HadoopFsRelation files, int rows) {
    SparkSession reader = files.sparkSession().newSession();
    SQLConf conf = reader.sessionState().conf();
    Seqs.toMap(files.sparkSession().sessionState().conf().getAllConfs())
        .forEach(conf::setConfString);
    conf.setConfString(ROWS_SETTING, Integer.toString(rows));
    // Relations that differ only in their session are equal, and Catalyst would keep the old one.
    Map<String, String> options = new HashMap<>(Seqs.toMap(files.options()));
    options.put(ROWS_OPTION, Integer.toString(rows));
    return new HadoopFsRelation(
        files.location(),
        files.partitionSchema(),
        files.dataSchema(),
        files.bucketSpec(),
        files.fileFormat(),
        Seqs.mapOf(options),
        reader);
  }

  private static int rowsFor(HadoopFsRelation files, List<Attribute> columns) {
    Configuration hadoop =
        files.sparkSession().sessionState().newHadoopConfWithOptions(files.options());
    Set<String> names = columns.stream().map(Attribute::name).collect(Collectors.toSet());
    String[] paths = files.inputFiles();
    long rowBytes =
        IntStream.range(0, paths.length == 0 ? 0 : SAMPLED_FILES)
            .map(i -> (int) ((paths.length - 1L) * i / (SAMPLED_FILES - 1)))
            .distinct()
            .mapToLong(i -> rowBytes(SparkPath.fromUrlString(paths[i]).toPath(), hadoop, names))
            .reduce(1, Math::max);
    int most = files.sparkSession().sessionState().conf().parquetVectorizedReaderBatchSize();
    return (int) Math.max(1, Math.min(BATCH_BYTES / rowBytes, Math.min(MOST_ROWS, most)));
  }

  /** The size of these columns in an average row of the file's heaviest row group. */
  private static long rowBytes(Path file, Configuration hadoop, Set<String> columns) {
    try (ParquetFileReader reader =
        ParquetFileReader.open(HadoopInputFile.fromPath(file, hadoop))) {
      long most = 0;
      for (BlockMetaData group : reader.getRowGroups()) {
        long bytes =
            group.getColumns().stream()
                .filter(chunk ->
                    columns.stream().anyMatch(chunk.getPath().toArray()[0]::equalsIgnoreCase))
                .mapToLong(ColumnChunkMetaData::getTotalUncompressedSize)
                .sum();
        most = Math.max(most, bytes / Math.max(1, group.getRowCount()));
      }
      return most;
    } catch (IOException | RuntimeException unreadable) {
      return BATCH_BYTES; // The scan reports the file or passes over it, as the user has set.
    }
  }
}
