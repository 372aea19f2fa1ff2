// The matrix core for CPUs. One work-item takes a block of rows through a run of panels, a
// register tile at a time, so that the block and the current panel stay in its core's cache.
//
// VECTOR_WIDTH    floats in a SIMD register
// BLOCK_M         rows in a block, a multiple of TILE_M

#include "matrix/product.cl"

typedef JOIN(float, VECTOR_WIDTH) simd;
#define REGISTERS (TILE_N / VECTOR_WIDTH)

#if REQUANTIZE == REQUANTIZE_NONE
typedef simd simd_total;
#define to_simd_total(partial) (partial)
#else
typedef JOIN(int, VECTOR_WIDTH) simd_total;
#define to_simd_total JOIN(convert_int, VECTOR_WIDTH)
#endif

#define FOR_TILE(i, j)                                                                             \
  UNROLL for (int i = 0; i < TILE_M; i++) UNROLL for (int j = 0; j < REGISTERS; j++)

INLINE void multiply_tile(const Gather *g, const Window *windows, __global const float *input,
                          const int pitch, __global const simd *panel,
                          simd_total totals[TILE_M][REGISTERS]) {
  simd sums[TILE_M][REGISTERS];
  FOR_TILE(i, j) {
    sums[i][j] = 0.0f;
    totals[i][j] = 0;
  }
  int pending = 0;
  for (int ky = 0; ky < g->kernel_height; ky++) {
    for (int kx = 0; kx < g->kernel_width; kx++) {
      __global const float *sources[TILE_M];
      UNROLL for (int i = 0; i < TILE_M; i++) {
        const int pixel = pixel_at(g, &windows[i], ky, kx);
        sources[i] = GATHER && pixel < 0 ? g->zeros : input + (long)pixel * pitch;
      }
      for (int first = 0; first < g->depth; first += PARTIAL_SUM_LENGTH) {
        const long end = min(first + PARTIAL_SUM_LENGTH, g->depth);
        if (pending >= PARTIAL_SUM_LENGTH) {
          // Volatile keeps the totals in memory, and every register for the sums.
          FOR_TILE(i, j) {
            ((volatile simd_total *)totals[i])[j] += to_simd_total(sums[i][j]);
            sums[i][j] = 0.0f;
          }
          pending = 0;
        }
        pending += end - first;
        for (long k = first; k < end; k++, panel += REGISTERS) {
          FOR_TILE(i, j) { sums[i][j] += sources[i][k] * panel[j]; }
        }
      }
    }
  }
  FOR_TILE(i, j) { totals[i][j] += to_simd_total(sums[i][j]); }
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
      for (int n = 0; n < width; n += LANES) {
        const totalv offset = bias_at(&epilogue, first_channel + n);
        for (int i = 0; i < height; i++) {
          const totalv total = *(totalv *)((total_t *)totals[i] + n);
          finish(&epilogue, total + offset, first_row + m + i, first_channel + n);
        }
      }
    }
  }
}
