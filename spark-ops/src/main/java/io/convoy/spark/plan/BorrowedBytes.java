package io.convoy.spark.plan;

import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Reads a binary value where it lies. Spark copies those, but lends strings, which it stores alike.
 */
final class BorrowedBytes {
  /** A row that knows what kind of columns it reads. */
  private static final class ScanRow extends JoinedRow {
    private static final long serialVersionUID = 1L;

    final transient ColumnarBatch batch;

    ScanRow(ColumnarBatch batch, int index) {
      super(batch.getRow(index), InternalRow.empty());
      this.batch = batch;
    }
  }

  private BorrowedBytes() {}

  /** Each row is valid until the next is taken. */
  static Iterator<InternalRow> rowsOf(ColumnarBatch batch) {
    return IntStream.range(0, batch.numRows())
        .<InternalRow>mapToObj(index -> new ScanRow(batch, index))
        .iterator();
  }

  /** A slice of an array, valid until the row's source is asked for another row. */
  static ByteBuffer of(InternalRow row, int column) {
    boolean lends =
        row instanceof UnsafeRow
            || (row instanceof ScanRow scan
                && scan.batch.column(column) instanceof WritableColumnVector);
    return lends
        ? row.getUTF8String(column).getByteBuffer().slice()
        : ByteBuffer.wrap(row.getBinary(column));
  }
}
