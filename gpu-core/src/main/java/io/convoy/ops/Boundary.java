package io.convoy.ops;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.kernels.Access;
import io.convoy.kernels.KernelSource;
import io.convoy.kernels.Kernels;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.Context;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import io.convoy.tensor.Format;

/** Converts between plain arrays and device tensors, on the device. */
public final class Boundary {
  private final Context context;
  private final Plain plain;
  private final Format format;
  private final KernelSource source;

  public Boundary(Context context, Plain plain, Format format) {
    this.context = context;
    this.plain = plain;
    this.format = format;
    Kernels.Plain element =
        switch (plain.type()) {
          case FLOAT32 -> Kernels.Plain.FLOAT;
          case UINT8 -> Kernels.Plain.UCHAR;
          case INT8 -> Kernels.Plain.CHAR;
          case INT32 -> throw new IllegalArgumentException("Cannot move int32 rows to the device");
        };
    source =
        Kernels.boundary(
            Access.widest(context.target(), format.pitch(), format.storage(), format.storage()),
            element,
            format.isPlanar());
    kernel("import"); // Starts the build.
  }

  /** Reads rows that lie one after another. */
  public void importRows(Queue queue, Region from, Region to, int rows) {
    importRows(queue, from, new Arguments().buffer(null).ints(0), to, rows);
  }

  /** Reads rows at the offsets in words in {@code starts}, from its entry {@code first} on. */
  public void importRows(
      Queue queue, Region from, DeviceBuffer starts, int first, Region to, int rows) {
    importRows(queue, from, new Arguments().buffer(starts).ints(first), to, rows);
  }

  /** Writes rows one after another. */
  public void exportRows(Queue queue, Region from, Region to, int rows) {
    queue.launch(
        kernel("export"), grid(rows), plainArguments(to).region(from).ints(pitch(format.stride())));
  }

  private void importRows(Queue queue, Region from, Arguments starts, Region to, int rows) {

    queue.launch(
        kernel("import"),
        grid(rows),
        plainArguments(from).then(starts).region(to).ints(pitch(format.pitch())));
  }

  private Arguments plainArguments(Region region) {
    return new Arguments()
        .region(region)
        .ints(plain.pixelStride(), plain.channelStride())
        .floats(plain.zeroPoint())
        .ints(format.pixels(), format.channels());
  }

  private Kernel kernel(String direction) {
    return context.kernel(source, direction + "_rows");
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
