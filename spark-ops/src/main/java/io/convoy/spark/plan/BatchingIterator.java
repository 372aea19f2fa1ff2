package io.convoy.spark.plan;

import io.convoy.engine.Batch;
import io.convoy.image.ImageDecoder;
import io.convoy.spark.executor.Settings;
import io.convoy.tensor.BadInputException;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Takes a partition through the device. Two batches alternate: the task decodes rows into one while
 * the device works on the other. So memory depends on the batch size and not on the partition's.
 */
final class BatchingIterator implements Iterator<InternalRow>, AutoCloseable {
  // Batches start small, so that the device starts early and a LIMIT reads little.
  private static final int FIRST_ROWS = 16;
  private static final int MOST_ROWS = 16384;
  private static final int NO_RESULT = -1;

  /** What every task of one operator shares. */
  record Job(
      Program program, int inputAt, DataType inputType, Settings settings, BatchMetrics metrics)
      implements Serializable {}

  /** A row between reading and returning. A failure is held back until its row's turn. */
  private record Waiting(
      UnsafeRow kept,
      SourceFile file,
      String origin,
      int index,
      @Nullable BadInputException failure) {}

  /** A batch, opened when a row first needs the device, and the rows that wait for it. */
  private final class Lane {
    final Deque<Waiting> waiting = new ArrayDeque<>();
    @Nullable Batch batch;

    Batch batch() {
      if (batch == null) {
        batch = job.program.newBatch();
        batch.limitTo(job.settings.batchBytes());
      }
      return batch;
    }

    void clear() {
      waiting.clear();
      if (batch != null) {
        job.metrics.count(batch);
        batch.clear();
      }
    }
  }

  private final Job job;
  private final Iterator<InternalRow> source;
  private final UnsafeProjection keep;
  private final ImageDecoder decoder;
  private final JoinedRow joined = new JoinedRow();
  private Lane draining = new Lane();
  private Lane running = new Lane();
  private SourceFile reading = SourceFile.current();
  private byte[] resultMemory = new byte[0];
  private int rowLimit = FIRST_ROWS;
  private boolean closed;

  private BatchingIterator(Job job, Iterator<InternalRow> source, UnsafeProjection keep) {
    this.job = job;
    this.source = source;
    this.keep = keep;
    decoder = new ImageDecoder(job.settings.maxPixels());
  }

  /** An iterator that frees its memory when the task ends, however it ends. */
  static BatchingIterator forTask(Job job, Iterator<InternalRow> source, UnsafeProjection keep) {
    BatchingIterator iterator = new BatchingIterator(job, source, keep);
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> iterator.close());
    return iterator;
  }

  @Override
  public synchronized boolean hasNext() {
    if (draining.waiting.isEmpty() && !closed) {
      Lane drained = draining;
      drained.clear();
      if (running.waiting.isEmpty()) {
        fill(running);
      }
      draining = running;
      running = drained;
      // When memory is short, the task reads no further ahead, and so can wait its turn next time.
      if (draining.batch == null || draining.batch.leavesRoom()) {
        fill(running);
      }
      if (draining.waiting.isEmpty()) {
        close();
      }
    }
    return !closed;
  }

  @Override
  public synchronized InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    Waiting row = draining.waiting.remove();
    row.file.makeCurrent();
    Object result = resultOf(row);
    job.metrics.rows().add(1);
    return joined.apply(row.kept, new GenericInternalRow(new Object[] {result}));
  }

  @Override
  public synchronized void close() {
    closed = true;
    try (Batch first = draining.batch;
        Batch second = running.batch) {
      draining.clear();
      running.clear();
    }
  }

  private @Nullable Object resultOf(Waiting row) {
    try {
      if (row.failure != null) {
        throw row.failure;
      }
      return row.index == NO_RESULT
          ? null
          : job.program.result(draining.batch(), row.index, row.origin, this::resultMemory);
    } catch (BadInputException e) {
      job.metrics.badRows().add(1);
      if (job.program.nullsBadRows()) {
        return null;
      }
      throw job.program.describe(e, row.origin);
    }
  }

  private void fill(Lane lane) {
    reading.makeCurrent();
    // Kept columns wait on the heap, which is scarcer than the batch's own memory.
    long budget = job.settings.batchBytes();
    long keptBytes = 0;
    boolean staged = false;
    while (lane.waiting.size() < rowLimit
        && 4 * keptBytes < budget
        && (!staged || lane.batch().hasRoom())
        && source.hasNext()) {
      Waiting row = admit(lane, source.next());
      lane.waiting.add(row);
      keptBytes += row.kept.getSizeInBytes();
      staged |= row.index != NO_RESULT;
    }
    reading = SourceFile.current();
    rowLimit = Math.min(MOST_ROWS, 4 * rowLimit);
    if (staged) {
      lane.batch().start();
      job.metrics.batches().add(1);
    }
  }

  private Waiting admit(Lane lane, InternalRow row) {
    int index = NO_RESULT;
    String origin = "";
    BadInputException failure = null;
    if (!row.isNullAt(job.inputAt)) {
      Object value =
          job.inputType instanceof BinaryType
              ? BorrowedBytes.of(row, job.inputAt)
              : row.get(job.inputAt, job.inputType);
      origin = job.program.input().origin(value);
      try {
        index = lane.batch().add(job.program.input().read(value, decoder));
      } catch (BadInputException e) {
        failure = e;
      }
    }
    return new Waiting(keep.apply(row).copy(), SourceFile.current(), origin, index, failure);
  }

  /** The projection above copies each row before it asks for the next. */
  private byte[] resultMemory(int bytes) {
    if (resultMemory.length < bytes) {
      resultMemory = new byte[bytes];
    }
    return resultMemory;
  }
}
