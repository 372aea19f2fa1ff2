package io.convoy.ops.image;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.image.BaselineJpeg;
import io.convoy.kernels.ImageKernel;
import io.convoy.kernels.Target;

/**
 * Adds the jobs that decode one baseline JPEG file: see {@code jpeg/decoder.cl} and {@code
 * jpeg/serial.cl}.
 */
public final class JpegPass {
  private static final int ITEMS = ImageKernel.GPU_ITEMS;
  private static final int PIECE_BYTES = 32;

  private static final int CODES = 4;
  private static final int CODE_BYTES = 2696;
  private static final int CHECKPOINT_BYTES = 32;

  // A block that starts at the end of a damaged stream reads this far beyond it.
  private static final int OVERRUN_BYTES = 320;

  private final BaselineJpeg file;
  private final boolean serial;
  private final int sections;
  private final int runs;
  private final int chunks;

  public JpegPass(BaselineJpeg file, Target target) {
    this.file = file;
    serial = target.isCpu();
    sections = ceilDiv(file.scanBytes() + PIECE_BYTES, ITEMS * PIECE_BYTES);
    runs = ceilDiv(file.scanBytes(), ImageKernel.RUN_BYTES);
    chunks = ceilDiv(runs, ITEMS - ImageKernel.LEAD_RUNS);
  }

  /** The memory that it needs beyond the file and the pixels. */
  public long scratchBytes() {
    long total = 0;
    for (long bytes : scratch()) {
      total += bytes + Script.ALIGNMENT;
    }
    return total;
  }

  /** If the file is at all irregular, the kernels raise {@code flag} for the row. */
  public void add(Script script, long fileOffset, Slot pixels, int row, int flag) {
    int fileBytes = file.scanStart() + file.scanBytes();
    int progress = script.put(fileBytes, 0);
    int job =
        script.put(
            Script.word(fileOffset),
            file.scanStart(),
            fileBytes,
            file.orientation().height(),
            file.orientation().width(),
            file.turns(),
            file.components(),
            file.lumaDown(),
            file.lumaAcross(),
            file.mcusDown(),
            file.mcusAcross(),
            file.intervalMcus(),
            file.restarts());
    script.put(file.tablesAt());
    for (long bytes : scratch()) {
      script.put(Script.word(script.reserve(bytes)));
    }
    script.put(pixels.word(), progress, row, flag);

    if (serial) {
      script.addJob(ImageKernel.DECODE_SERIALLY, 1, job);
      return;
    }
    long quads = ceilDiv((long) file.orientation().height() * file.orientation().width(), 4);
    script.addJob(ImageKernel.SURVEY, sections, job);
    script.addJob(ImageKernel.UNSTUFF, sections, job);
    script.addJob(ImageKernel.BUILD_CODES, CODES, job);
    script.addJob(ImageKernel.SYNCHRONIZE, chunks, job);
    script.addJob(ImageKernel.JOIN, 1, job);
    script.addJob(ImageKernel.INDEX_BLOCKS, chunks, job);
    script.addJob(ImageKernel.TRANSFORM_BLOCKS, ceilDiv(file.blocks(), ITEMS), job);
    script.addJob(ImageKernel.COLOUR, ceilDiv(quads, ImageKernel.SPAN), job);
  }

  /** The sizes of counts, stream, boundaries, codes, runs, chunks, blocks and planes. */
  private long[] scratch() {
    long stream = (long) file.scanBytes() + OVERRUN_BYTES;
    long planes = 64L * file.blocks();
    if (serial) {
      return new long[] {0, stream, 0, 0, 0, 0, 0, planes};
    }
    return new long[] {
      8L * sections,
      stream,
      4L * (file.restarts() + 1),
      CODES * CODE_BYTES,
      (long) CHECKPOINT_BYTES * runs,
      (long) CHECKPOINT_BYTES * chunks,
      8L * file.blocks(),
      planes
    };
  }
}
