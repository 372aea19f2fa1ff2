package io.convoy.kernels;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.kernels.Kernels.Sweep;

/**
 * A work-group's share of a convolution and the 3 x 3 window that sweeps its result: see {@code
 * matrix/block.cl}.
 *
 * @param y the convolution's kernel and stride; likewise {@code x}
 * @param depth its input channels, a multiple of 8
 * @param stride the window's, 1 or 2
 * @param channels of the result, 32 or 64
 */
public record Block(Sweep y, Sweep x, int depth, int stride, int channels) {
  /** The window's size. */
  public static final int SIDE = 3;

  private static final int PIXELS = 256;

  /** The most lines of output that read no more than 256 pixels; likewise {@link #width}. */
  public int height() {
    return stride == 1 ? 14 : 7;
  }

  public int width() {
    return stride == 1 ? 14 : 8;
  }

  public int items() {
    return 4 * channels;
  }

  /** Whether it fits in local memory, with the most padding that the kernel adds. */
  public boolean fits(Target target) {
    long pixels = sourceLines() * (long) sourceColumns() + 7L * (sourceLines() / y.stride());
    long bytes =
        16 * pixels * (depth / 8 | 1) + (2 * PIXELS + 128L * steps()) * channels + 8L * steps();
    return bytes <= 1024L * (target == Target.HOPPER ? 112 : 48);
  }

  /** The program whose kernel {@code convolve} ends with a depthwise convolution. */
  public KernelSource depthwise(Target target, EpilogueKind epilogue) {
    // The larger patches of stride 1 spill at 128 registers, which only a stem gains by.
    boolean roomy = stride == 1 && y.kernel() * x.kernel() == 1;
    return source("conv/depthwise_block.cl", target, epilogue)
        .with("MOST_REGISTERS", roomy ? 168 : 128)
        .with("PATCH_HEIGHT", stride == 1 ? 2 : 1)
        .with("PATCH_WIDTH", width() / 2);
  }

  /** The same with a max pool. */
  public KernelSource maxPool(Target target, EpilogueKind epilogue) {
    return source("conv/pool_block.cl", target, epilogue).with("MOST_REGISTERS", 128);
  }

  private KernelSource source(String file, Target target, EpilogueKind epilogue) {
    Sweep window = new Sweep(SIDE, stride);
    return KernelSource.of(file, new Access(target, 4, Storage.FP16, Storage.FP16))
        .with(epilogue)
        .sweeping(window, window)
        .with("BLOCK_HEIGHT", height())
        .with("BLOCK_WIDTH", width())
        .with("FIRST_HEIGHT", y.kernel())
        .with("FIRST_WIDTH", x.kernel())
        .with("FIRST_STRIDE_Y", y.stride())
        .with("FIRST_STRIDE_X", x.stride())
        .with("PIXEL_CHUNKS", depth / 8)
        .with("SOURCE_LINES", sourceLines())
        .with("SOURCE_COLUMNS", sourceColumns())
        .with("TILE_M", PIXELS)
        .with("TILE_N", channels)
        .with("WARPS", items() / 32)
        .with("STAGES", steps())
        .with("OPERANDS", "OPERANDS_" + Operands.FP16)
        .with("HOPPER", target == Target.HOPPER);
  }

  private int steps() {
    return ceilDiv(y.kernel() * x.kernel() * depth, Operands.FP16.stepLength());
  }

  private int sourceLines() {
    return y.under(new Sweep(SIDE, stride).under(height()));
  }

  private int sourceColumns() {
    return x.under(new Sweep(SIDE, stride).under(width()));
  }
}
