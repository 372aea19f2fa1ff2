// The CPU's inner loop: TILE_M gathered rows times one panel, summed in registers.
//
// VECTOR_WIDTH    floats in a SIMD register
// NARROW_DEPTH    the depth of a tap if it is at most 4, as in an image; else 0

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

// OpenCL's own prefetch does nothing on PoCL. The address need not be valid.
INLINE void request_line(__global const void *address) {
#ifdef __clang__
  __builtin_prefetch((const void *)(ulong)address, 0, 2);
#endif
}

// Finding a tap's pixels would take longer than its few products. So where a line of the kernel
// lies over adjacent pixels in every row, it is taken in one go. Returns whether it was.
INLINE bool multiply_line(const Gather *g, const Window *windows, const int ky,
                          __global const float *input, const int pitch, __global const simd *panel,
                          simd sums[TILE_M][REGISTERS]) {
  __global const float *sources[TILE_M];
  bool adjacent = pitch == 4;
  UNROLL for (int i = 0; i < TILE_M; i++) {
    const int first = pixel_at(g, &windows[i], ky, 0), last = g->kernel_width - 1;
    adjacent &= first >= 0 & pixel_at(g, &windows[i], ky, last) == first + last;
    sources[i] = input + 4L * first;
  }
  KEEP_ROLLED for (long at = 0; adjacent && at < 4 * g->kernel_width; at += 4) {
    UNROLL for (int k = 0; k < NARROW_DEPTH; k++, panel += REGISTERS) {
      FOR_TILE(i, j) { sums[i][j] += sources[i][at + k] * panel[j]; }
    }
  }
  return adjacent;
}

INLINE void multiply_tile(const Gather *g, const Window *windows, __global const float *input,
                          const int pitch, __global const simd *panel,
                          simd_total totals[TILE_M][REGISTERS]) {
  // Volatile keeps the earlier partial sums in memory, and every register for the present one.
  volatile simd_total earlier[TILE_M][REGISTERS];
  bool spilled = false;
  simd sums[TILE_M][REGISTERS];
  FOR_TILE(i, j) { sums[i][j] = 0.0f; }
  int pending = 0;
  for (int ky = 0; ky < g->kernel_height; ky++) {
    if (NARROW_DEPTH && multiply_line(g, windows, ky, input, pitch, panel, sums)) {
      panel += g->kernel_width * NARROW_DEPTH * REGISTERS;
      continue;
    }
    for (int kx = 0; kx < g->kernel_width; kx++) {
      __global const float *sources[TILE_M];
      UNROLL for (int i = 0; i < TILE_M; i++) {
        const int pixel = pixel_at(g, &windows[i], ky, kx);
        sources[i] = GATHER && pixel < 0 ? g->zeros : input + (long)pixel * pitch;
      }
      for (int first = 0; first < g->depth; first += PARTIAL_SUM_LENGTH) {
        const long end = min(first + PARTIAL_SUM_LENGTH, g->depth);
        if (pending >= PARTIAL_SUM_LENGTH) {
          if (!spilled) {
            FOR_TILE(i, j) { earlier[i][j] = 0; }
          }
          FOR_TILE(i, j) {
            earlier[i][j] += to_simd_total(sums[i][j]);
            sums[i][j] = 0.0f;
          }
          spilled = true;
          pending = 0;
        }
        pending += NARROW_DEPTH ? 0 : end - first;
        for (long k = first; k < end; k++, panel += REGISTERS) {
          FOR_TILE(i, j) { sums[i][j] += sources[i][k] * panel[j]; }
        }
      }
    }
  }
  FOR_TILE(i, j) { totals[i][j] = to_simd_total(sums[i][j]); }
  if (spilled) {
    FOR_TILE(i, j) { totals[i][j] += earlier[i][j]; }
  }
}
