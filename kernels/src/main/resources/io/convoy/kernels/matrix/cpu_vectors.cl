// The matrix core for CPUs. One work-item takes a block of rows through a run of panels, a
// register tile at a time, so that the block and the current panel stay in its core's cache.
//
// BLOCK_M    rows in a block, a multiple of TILE_M

#include "matrix/cpu_tile.cl"

// Straight from the registers, with no check. For a short sum the epilogue is much of the work.
INLINE void finish_whole_tile(const Epilogue *e, simd_total totals[TILE_M][REGISTERS],
                              const int first_row, const int first_channel) {
  Epilogue unpadded = *e;
  unpadded.channels = INT_MAX;
  UNROLL for (int n = 0; n < TILE_N; n += LANES) {
    const totalv offset = bias_at(e, first_channel + n);
    UNROLL for (int i = 0; i < TILE_M; i++) {
      const totalv total = *(totalv *)((total_t *)totals[i] + n);
      finish(&unpadded, total + offset, first_row + i, first_channel + n);
    }
  }
}

__kernel WORK_GROUP(1) void multiply(PRODUCT_PARAMETERS) {
  const Gather gather = GATHER_FROM_PARAMETERS;
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const int first_row = get_group_id(0) * BLOCK_M, set = get_group_id(2);
  const int block_rows = min(BLOCK_M, rows - first_row);
  const int run = get_group_id(1), runs = get_num_groups(1);

  Window windows[BLOCK_M];
  for (int i = 0; i < BLOCK_M; i++) {
    windows[i] = window_of(&gather, min(first_row + i, rows - 1));
  }
  __global const float *input = START_OF(input, float) + set * depth;
  for (int p = panels * run / runs; p < panels * (run + 1) / runs; p++) {
    __global const simd *panel =
        (__global const simd *)weights + (long)(set * panels + p) * steps * REGISTERS;
    const int first_channel = set * columns + p * TILE_N;
    const int width = min(TILE_N, columns - p * TILE_N);
    for (int m = 0; m < block_rows; m += TILE_M) {
      simd_total totals[TILE_M][REGISTERS];
      multiply_tile(&gather, windows + m, input, input_pitch, panel, totals);
      const int height = min(TILE_M, block_rows - m);
      if (CHEAP_EPILOGUE && height == TILE_M && first_channel + TILE_N <= output_channels &&
          width == TILE_N) {
        finish_whole_tile(&epilogue, totals, first_row + m, first_channel);
        continue;
      }
      // A copy, because a variable index would keep `totals` itself in memory.
      simd_total stored[TILE_M][REGISTERS];
      FOR_TILE(i, j) { stored[i][j] = totals[i][j]; }
      for (int n = 0; n < width; n += LANES) {
        const totalv offset = bias_at(&epilogue, first_channel + n);
        for (int i = 0; i < height; i++) {
          const totalv total = *(totalv *)((total_t *)stored[i] + n);
          finish(&epilogue, total + offset, first_row + m + i, first_channel + n);
        }
      }
    }
  }
}
