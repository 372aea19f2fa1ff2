package io.convoy.kernels;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The programs outside the {@link MatrixCore}. Each file documents its kernels. */
public final class Kernels {
  /** The work-group size of every kernel that has no tile. */
  public static final int ITEMS = 128;

  /** The channels that one work-item of {@link #boundary} or {@link #preparation} moves. */
  public static final int SPAN = 16;

  private static final Access FLOATS =
      new Access(Target.PORTABLE_GPU, 4, Storage.FP32, Storage.FP32);

  /** Element types of the host's arrays, by their names in OpenCL C. */
  public enum Plain {
    FLOAT,
    UCHAR,
    CHAR
  }

  private Kernels() {}

  /** Reshapes weights, packs them for any tile but a tensor core's, and fills address tables. */
  public static KernelSource preparation() {
    return KernelSource.of("conv/preparation.cl", FLOATS).with("SPAN", SPAN);
  }

  public static KernelSource imageToColumns(Access access, int depth) {
    return KernelSource.of("conv/image_to_columns.cl", access)
        .with("GATHER", true)
        .with("ALIGNED", depth % access.lanes() == 0);
  }

  public static KernelSource columnsToImage(Access access, EpilogueKind epilogue) {
    return KernelSource.of("conv/columns_to_image.cl", access).with(epilogue).with("GATHER", true);
  }

  public static KernelSource generalDepthwise(
      Access access, EpilogueKind epilogue, int multiplier) {
    return KernelSource.of("conv/depthwise_general.cl", access)
        .with(epilogue)
        .with("GATHER", true)
        .with("MULTIPLIED", multiplier > 1);
  }

  /** A window along one axis. Only a CPU's strips take a dilation. */
  public record Sweep(int kernel, int stride, int dilation) {
    public Sweep(int kernel, int stride) {
      this(kernel, stride, 1);
    }

    /** The input positions that some adjacent outputs read. */
    public int under(int outputs) {
      return (outputs - 1) * stride + (kernel - 1) * dilation + 1;
    }
  }

  public static KernelSource tiledDepthwise(
      Access access, EpilogueKind epilogue, Tile.Patch patch, Sweep y, Sweep x) {
    return KernelSource.of(
            access.target().isCpu() ? "conv/depthwise_strips.cl" : "conv/depthwise_tiled.cl",
            access)
        .with(epilogue)
        .sweeping(y, x)
        .with("PATCH_HEIGHT", patch.height())
        .with("PATCH_WIDTH", patch.width())
        .with("ITEMS", patch.items());
  }

  /**
   * For a CPU's product, whose lanes it takes, and a {@link #tiledDepthwise} of the same epilogue.
   */
  public static KernelSource fusedDepthwise(MatrixCore first, KernelSource second) {
    Map<String, String> defines = new HashMap<>(second.defines());
    defines.putAll(first.product().defines());
    return new KernelSource("conv/depthwise_fused.cl", defines);
  }

  public static KernelSource planarDepthwise(
      Access access,
      EpilogueKind epilogue,
      Tile.Plane tile,
      int height,
      int width,
      int padLeft,
      boolean aligned) {
    return KernelSource.of("conv/depthwise_planes.cl", access)
        .with(epilogue)
        .with("KERNEL_HEIGHT", height)
        .with("KERNEL_WIDTH", width)
        .with("PAD_LEFT", padLeft)
        .with("PATCH_HEIGHT", tile.height())
        .with("ITEMS", tile.items())
        .with("ALIGNED", aligned)
        .with("LOOSE_VECTORS", access.target().isCpu());
  }

  public static KernelSource winograd(
      Access access, EpilogueKind epilogue, WinogradForm y, WinogradForm x) {
    return withForm(
        withForm(KernelSource.of("conv/winograd.cl", access).with(epilogue), "Y", y), "X", x);
  }

  public static KernelSource fusedWinograd(
      Access access, EpilogueKind epilogue, Tile.Cpu tile, WinogradForm y, WinogradForm x) {
    KernelSource source =
        MatrixCore.withCpuTile("conv/winograd_fused.cl", access, tile)
            .with(epilogue)
            .with("GATHER", false);
    return withForm(withForm(source, "Y", y), "X", x);
  }

  public static KernelSource boundary(Access access, Plain plain, boolean planar, boolean imports) {
    return KernelSource.of("tensor/boundary.cl", access)
        .with("IMPORTS", imports)
        .with("SPAN", SPAN)
        .with("RUN", boundaryRun(access.target()))
        .with("PLANAR", planar)
        .with("PLAIN", plain.name().toLowerCase(Locale.ROOT));
  }

  /** The pixels that one work-item of {@link #boundary} moves. */
  public static int boundaryRun(Target target) {
    return target.isCpu() ? 32 : 1;
  }

  private static KernelSource withForm(KernelSource source, String axis, WinogradForm form) {
    return source
        .with("TILE_" + axis, form.tile())
        .with("KERNEL_" + axis, form.kernel())
        .with("INPUT_MATRIX_" + axis, literals(form.inputMatrix()))
        .with("FILTER_MATRIX_" + axis, literals(form.filterMatrix()))
        .with("OUTPUT_MATRIX_" + axis, literals(form.outputMatrix()));
  }

  private static String literals(double[][] matrix) {
    return Arrays.stream(matrix)
        .flatMapToDouble(Arrays::stream)
        .mapToObj(value -> (float) value + "f")
        .collect(Collectors.joining(", "));
  }
}
