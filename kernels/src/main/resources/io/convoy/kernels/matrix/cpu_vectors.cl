// The matrix core for CPUs. One work-item takes a block of rows through a run of panels, so that
// the block and the current panel stay in its core's cache. Narrow sets share cache lines and
// pages, so it takes several of those in turn.

#include "matrix/cpu_block.cl"

__kernel WORK_GROUP(1) void multiply(PRODUCT_PARAMETERS) {
  const Gather gather = GATHER_FROM_PARAMETERS;
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const int run = get_group_id(1), runs = get_num_groups(1);
  const int share = get_group_id(2), shares = get_num_groups(2);

  Block block;
  open_block(&block, &gather, get_group_id(0) * BLOCK_M, rows);
  for (int set = (long)sets * share / shares; set < sets * (share + 1L) / shares; set++) {
    for (int p = panels * run / runs; p < panels * (run + 1) / runs; p++) {
      __global const simd *panel =
          (__global const simd *)weights + (long)(set * panels + p) * steps * REGISTERS;
      multiply_block(&block, &gather, START_OF(input, float) + set * depth, input_pitch, panel,
                     &epilogue, set * columns + p * TILE_N, min(TILE_N, columns - p * TILE_N));
    }
  }
}
