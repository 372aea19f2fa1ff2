// The CPU's inner loop: TILE_M gathered rows times one panel, summed in registers.
//
// VECTOR_WIDTH    floats in a SIMD register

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

#define FOR_TILE(i, j) \
  UNROLL for (int i = 0; i < TILE_M; i++) UNROLL \
    for (int j = 0; j < REGISTERS; j++)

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
