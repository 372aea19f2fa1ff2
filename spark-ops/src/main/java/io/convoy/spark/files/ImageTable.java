package io.convoy.spark.files;

import static io.convoy.tensor.Checks.require;

import io.convoy.spark.plan.Seqs;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/** What one {@code load} stands for. As with Spark's file sources, it is listed only once. */
final class ImageTable implements SupportsRead {
  /** Options of Spark's file sources that would change the rows, and so cannot be passed over. */
  private static final List<String> UNSUPPORTED =
      List.of("modifiedBefore", "modifiedAfter", "maxFileAge", "cleanSource", "maxBytesPerTrigger");

  final CaseInsensitiveStringMap options;
  final Configuration configuration;
  final ImageListing listing;
  private final SparkSession spark;
  private @Nullable List<FileEntry> files;
  private @Nullable Broadcast<SerializableConfiguration> shared;

  ImageTable(SparkSession spark, CaseInsensitiveStringMap options) {
    for (String option : UNSUPPORTED) {
      require(
          !options.containsKey(option),
          "Unknown option '%s' of %s: filter on modificationTime, or set maxFilesPerTrigger",
          option,
          ImageSource.NAME);
    }
    this.spark = spark;
    this.options = options;
    configuration =
        spark.sessionState().newHadoopConfWithOptions(Seqs.mapOf(options.asCaseSensitiveMap()));
    listing = new ImageListing(options, configuration);
  }

  @Override
  public String name() {
    return ImageSource.NAME + " " + listing;
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 has no default for it.
  public StructType schema() {
    return FileRows.SCHEMA;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ, TableCapability.MICRO_BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap scanOptions) {
    return new ImageScan.Builder(this);
  }

  synchronized List<FileEntry> files() {
    if (files == null) {
      files = listing.list();
    }
    return files;
  }

  InputPartition[] tasks(List<FileEntry> some) {
    return FileGroup.split(
        some,
        spark.sessionState().conf().filesMaxPartitionBytes(),
        spark.sparkContext().defaultParallelism());
  }

  synchronized PartitionReaderFactory readers(StructType columns) {
    if (shared == null) {
      shared =
          new JavaSparkContext(spark.sparkContext())
              .broadcast(new SerializableConfiguration(configuration));
    }
    return new FileRows.Factory(
        shared,
        columns,
        options.getBoolean("ignoreMissingFiles", spark.sessionState().conf().ignoreMissingFiles()));
  }
}
