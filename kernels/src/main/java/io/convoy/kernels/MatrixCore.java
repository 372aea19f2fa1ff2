package io.convoy.kernels;

/**
 * One specialisation of the matrix core, {@code matrix/product.cl}.
 *
 * @param operands ignored unless the tile is for tensor cores
 * @param gathers whether the input is read through an address table
 * @param partialSums whether long sums are split, which CPUs always do
 * @param narrowDepth the depth of a tap in a short sum over pixels of 4 lanes, or else 0
 */
public record MatrixCore(
    Tile.Matrix tile,
    Access access,
    EpilogueKind epilogue,
    Operands operands,
    boolean gathers,
    boolean partialSums,
    int narrowDepth) {

  /** The program with the kernel {@code multiply}. */
  public KernelSource product() {
    return innerLoop()
        .with(epilogue)
        .with("TILE_M", tile.m())
        .with("TILE_N", tile.n())
        .with("GATHER", gathers || tile instanceof Tile.Sparse);
  }

  /** The program whose kernel {@code pack} lays out weights for {@link #product}. */
  public KernelSource packer() {
    if (tile instanceof Tile.TensorCore) {
      return KernelSource.of(
              "matrix/pack.cl",
              new Access(access.target(), access.lanes(), Storage.FP32, Storage.FP32))
          .with("OPERANDS", "OPERANDS_" + operands);
    }
    return Kernels.preparation();
  }

  /** Elements of K in one step of the inner loop. */
  public int stepLength() {
    if (tile instanceof Tile.TensorCore) {
      return operands.stepLength();
    }
    return tile instanceof Tile.Portable ? 16 : 1;
  }

  /** A file that includes {@code cpu_simd.cl}. */
  static KernelSource withCpuTile(String file, Access access, Tile.Matrix tile) {
    return KernelSource.of(file, access)
        .with("TILE_M", tile.m())
        .with("TILE_N", tile.n())
        .with("NARROW_DEPTH", 0)
        .with("VECTOR_WIDTH", access.target() == Target.WIDE_CPU && tile.n() >= 16 ? 16 : 8);
  }

  private KernelSource innerLoop() {
    if (tile instanceof Tile.Cpu cpu) {
      return withCpuTile("matrix/cpu_vectors.cl", access, cpu)
          .with("BLOCK_M", cpu.blockRows())
          .with("NARROW_DEPTH", narrowDepth);
    }
    if (tile instanceof Tile.Sparse) {
      return withCpuTile("matrix/cpu_sparse.cl", access, tile).with("PANELS", Tile.Sparse.PANELS);
    }
    if (tile instanceof Tile.Portable portable) {
      return KernelSource.of("matrix/portable_gpu.cl", access)
          .with("ITEM_M", portable.itemM())
          .with("ITEM_N", portable.itemN())
          .with("PARTIAL_SUMS", partialSums);
    }
    Tile.TensorCore tensor = (Tile.TensorCore) tile;
    KernelSource source =
        tensor.halo()
            ? KernelSource.of("matrix/halo.cl", access)
                .with("PIXEL_CAPACITY", tensor.pixelCapacity())
                .with("MOST_REGISTERS", tensor.registers())
            : KernelSource.of("matrix/tensor_cores.cl", access)
                .with("COPY_BYTES", narrowDepth > 0 && operands == Operands.FP16 ? 8 : 16);
    return source
        .with("OPERANDS", "OPERANDS_" + operands)
        .with("WARPS", tensor.warps())
        .with("STAGES", tensor.stages())
        .with("HOPPER", access.target() == Target.HOPPER)
        .with("PARTIAL_SUMS", partialSums);
  }
}
