package io.convoy.spark.cli;

import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;

/** The progress of a job on local Spark, whose tasks share this process and so its static state. */
final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 40;

  private static volatile @Nullable ProgressBar active;

  private final PrintWriter out;
  private final long total;
  private long done;

  @SuppressWarnings("StaticAssignmentInConstructor")
  ProgressBar(PrintWriter out, long total) {
    this.out = out;
    this.total = total;
    draw();
    active = this;
  }

  /** Counts one item, from any task. */
  static void advance() {
    ProgressBar bar = active;
    if (bar != null) {
      bar.count();
    }
  }

  @Override
  public void close() {
    active = null;
    out.println();
  }

  private synchronized void count() {
    int before = filled();
    done++;
    if (filled() != before) {
      draw();
    }
  }

  private int filled() {
    return (int) (WIDTH * done / total);
  }

  private void draw() {
    out.print(
        "\r[" + "#".repeat(filled()) + " ".repeat(WIDTH - filled()) + "] " + done + "/" + total);
    out.flush();
  }
}
