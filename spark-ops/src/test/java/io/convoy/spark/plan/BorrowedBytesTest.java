package io.convoy.spark.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.vectorized.OffHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.junit.jupiter.api.Test;

class BorrowedBytesTest {
  private static final byte[] FIRST = {-1, -40, 0};
  private static final byte[] SECOND = {-128, 7};

  @Test
  void aScansBytesAreLentFromTheHeapAndCopiedFromOutsideIt() {
    WritableColumnVector[] columns = {
      new OnHeapColumnVector(2, DataTypes.BinaryType),
      new OffHeapColumnVector(2, DataTypes.BinaryType)
    };
    for (WritableColumnVector column : columns) {
      column.putByteArray(0, FIRST);
      column.putByteArray(1, SECOND);
    }
    try (ColumnarBatch batch = new ColumnarBatch(columns, 2)) {
      Iterator<InternalRow> rows = BorrowedBytes.rowsOf(batch);
      assertThat(BorrowedBytes.of(rows.next(), 0)).isEqualTo(ByteBuffer.wrap(FIRST));
      InternalRow row = rows.next();
      assertThat(BorrowedBytes.of(row, 0)).isEqualTo(ByteBuffer.wrap(SECOND));
      assertThat(BorrowedBytes.of(row, 0).arrayOffset()).isEqualTo(FIRST.length);
      assertThat(BorrowedBytes.of(row, 1)).isEqualTo(ByteBuffer.wrap(SECOND));
    }
  }

  @Test
  void otherRowsGiveTheSameBytes() {
    InternalRow generic = new GenericInternalRow(new Object[] {FIRST});
    InternalRow unsafe =
        UnsafeProjection.create(new DataType[] {DataTypes.BinaryType}).apply(generic);
    assertThat(BorrowedBytes.of(generic, 0)).isEqualTo(ByteBuffer.wrap(FIRST));
    assertThat(BorrowedBytes.of(unsafe, 0)).isEqualTo(ByteBuffer.wrap(FIRST));
    assertThat(BorrowedBytes.of(unsafe, 0).arrayOffset()).isPositive();
  }
}
