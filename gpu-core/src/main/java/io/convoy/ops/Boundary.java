package io.convoy.ops;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.kernels.Access;
import io.convoy.kernels.Kernels;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.Context;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import io.convoy.tensor.Format;
import org.jspecify.annotations.Nullable;

/** Converts between plain arrays and device tensors, on the device. */
public final class Boundary {
  /** The way in. */
  public final class Import {
    private final Kernel kernel = kernel(true);

    private Import() {}

    /** Reads rows that lie one after another. */
    public void run(Queue queue, Region from, Region to, int rows) {
      run(queue, from, null, 0, to, rows);
    }

    /** Reads rows at the offsets in words in {@code starts}, from its entry {@code first} on. */
    public void run(
        Queue queue, Region from, @Nullable DeviceBuffer starts, int first, Region to, int rows) {
      queue.launch(
          kernel,
          grid(rows),
          plainArguments(from).buffer(starts).ints(first).region(to).ints(pitch(format.pitch())));
    }
  }

  /** The way out. */
  public final class Export {
    private final Kernel kernel = kernel(false);

    private Export() {}

    /** Writes rows one after another. */
    public void run(Queue queue, Region from, Region to, int rows) {
      queue.launch(
          kernel, grid(rows), plainArguments(to).region(from).ints(pitch(format.stride())));
    }
  }

  private final Context context;
  private final Plain plain;
  private final Format format;

  private Boundary(Context context, Plain plain, Format format) {
    this.context = context;
    this.plain = plain;
    this.format = format;
  }

  public static Import importing(Context context, Plain from, Format to) {
    return new Boundary(context, from, to).new Import();
  }

  public static Export exporting(Context context, Format from, Plain to) {
    return new Boundary(context, to, from).new Export();
  }

  private Arguments plainArguments(Region region) {
    return new Arguments()
        .region(region)
        .ints(plain.pixelStride(), plain.channelStride())
        .floats(plain.zeroPoint())
        .ints(format.pixels(), format.channels());
  }

  private Kernel kernel(boolean imports) {
    Kernels.Plain element =
        switch (plain.type()) {
          case FLOAT32 -> Kernels.Plain.FLOAT;
          case UINT8 -> Kernels.Plain.UCHAR;
          case INT8 -> Kernels.Plain.CHAR;
          case INT32 -> throw new IllegalArgumentException("Cannot move int32 rows to the device");
        };
    Access access =
        Access.widest(context.target(), format.pitch(), format.storage(), format.storage());
    return context.kernel(
        Kernels.boundary(access, element, format.isPlanar(), imports),
        imports ? "import_rows" : "export_rows");
  }

  private int pitch(int ofPixels) {
    return format.isPlanar() ? (int) format.elements() : ofPixels;
  }

  private Grid grid(int rows) {
    return format.isPlanar()
        ? Grid.covering(format.elements() / 4, 1, rows)
        : Grid.covering(
            ceilDiv(format.pixels(), Kernels.boundaryRun(context.target())),
            ceilDiv(format.pitch(), Kernels.SPAN),
            rows);
  }
}
