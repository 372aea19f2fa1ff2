package io.convoy.spark.files;

import io.convoy.spark.plan.Seqs;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.OrderedFilters;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsPushDownFilters;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;

/** One query's reading of a table. Filters on name, length and time apply to the listing. */
record ImageScan(ImageTable table, StructType readSchema, List<Filter> filters)
    implements Batch, SupportsReportStatistics {
  static final class Builder implements SupportsPushDownFilters, SupportsPushDownRequiredColumns {
    private final ImageTable table;
    private StructType columns = FileRows.SCHEMA;
    private List<Filter> filters = List.of();

    Builder(ImageTable table) {
      this.table = table;
    }

    /** Spark checks them all again, as not every kind can be evaluated here. */
    @Override
    public Filter[] pushFilters(Filter[] offered) {
      filters =
          Arrays.stream(offered)
              .filter(filter -> Arrays.stream(filter.references()).noneMatch("content"::equals))
              .toList();
      return offered;
    }

    @Override
    public Filter[] pushedFilters() {
      return filters.toArray(Filter[]::new);
    }

    @Override
    public void pruneColumns(StructType required) {
      columns = required;
    }

    @Override
    public Scan build() {
      return new ImageScan(table, columns, filters);
    }
  }

  private record Size(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpoint) {
    return new ImageStream(table, readSchema, checkpoint);
  }

  @Override
  public InputPartition[] planInputPartitions() {
    if (filters.isEmpty()) {
      return table.tasks(table.files());
    }
    OrderedFilters checks = new OrderedFilters(Seqs.of(filters), FileRows.SCHEMA);
    return table.tasks(table.files().stream().filter(file -> passes(checks, file)).toList());
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return table.readers(readSchema);
  }

  @Override
  public Statistics estimateStatistics() {
    boolean content = FileRows.hasContent(readSchema);
    long bytes =
        table.files().stream()
            .mapToLong(file -> readSchema.defaultSize() + 8 + (content ? file.length() : 0))
            .sum();
    return new Size(OptionalLong.of(bytes), OptionalLong.empty());
  }

  @Override
  public String description() {
    return "PushedFilters: " + filters;
  }

  private static boolean passes(OrderedFilters checks, FileEntry file) {
    InternalRow row = FileRows.row(FileRows.SCHEMA, file, new byte[0]);
    return IntStream.range(0, row.numFields()).noneMatch(field -> checks.skipRow(row, field));
  }
}
