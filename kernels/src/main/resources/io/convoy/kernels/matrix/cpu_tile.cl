// The CPU's inner loop: TILE_M gathered rows times one panel, summed in registers.
//
// NARROW_DEPTH    the depth of a tap if it is at most 4, as in an image; else 0

#include "matrix/cpu_simd.cl"

#define FOR_TILE(i, j) \
  UNROLL for (int i = 0; i < TILE_M; i++) UNROLL \
    for (int j = 0; j < REGISTERS; j++)

INLINE void multiply_column(__global const float *sources[TILE_M], const long k,
                            __global const simd *panel, simd sums[TILE_M][REGISTERS]) {
  FOR_TILE(i, j) { sums[i][j] += sources[i][k] * panel[j]; }
}

INLINE void multiply_adjacent(const Gather *g, __global const float *sources[TILE_M],
                              __global const simd *panel, simd sums[TILE_M][REGISTERS]) {
  KEEP_ROLLED for (long at = 0; at < 4 * g->kernel_width; at += 4) {
    UNROLL for (int k = 0; k < NARROW_DEPTH; k++, panel += REGISTERS) {
      multiply_column(sources, at + k, panel, sums);
    }
  }
}

// The stride, 1 or 2, if the rows are neighbours in a line and none reaches its ends; else 0.
INLINE int stride_of(const Gather *g, const Window *windows) {
  const int last = g->kernel_width - 1, across = (TILE_M - 1) * g->kernel_width;
  if (windows[TILE_M - 1].column_entries != windows[0].column_entries + across) { return 0; }
  __global const int *columns = g->columns + windows[0].column_entries;
  const int first = columns[0], reach = columns[across + last] - last - first;
  if (first < 0 || columns[last] != first + last) { return 0; }
  return reach == TILE_M - 1 ? 1 : reach == 2 * (TILE_M - 1) ? 2 : 0;
}

// Finding a tap's pixels would take longer than its few products. So where a line of the kernel
// lies over adjacent pixels in every row, it is taken in one go. Returns whether it was.
INLINE bool multiply_line(const Gather *g, const Window *windows, const int stride, const int ky,
                          __global const float *input, __global const simd *panel,
                          simd sums[TILE_M][REGISTERS]) {
  __global const float *sources[TILE_M];
  const int start = pixel_at(g, windows, ky, 0);
  // With a constant stride, one register addresses every row.
  UNROLL for (int constant_stride = 1; constant_stride <= 2; constant_stride++) {
    if (stride == constant_stride && start >= 0) {
      UNROLL for (int i = 0; i < TILE_M; i++) {
        sources[i] = input + 4L * start + 4 * i * constant_stride;
      }
      multiply_adjacent(g, sources, panel, sums);
      return true;
    }
  }
  bool adjacent = true;
  UNROLL for (int i = 0; i < TILE_M; i++) {
    const int first = pixel_at(g, &windows[i], ky, 0), last = g->kernel_width - 1;
    adjacent &= first >= 0 & pixel_at(g, &windows[i], ky, last) == first + last;
    sources[i] = input + 4L * first;
  }
  if (adjacent) { multiply_adjacent(g, sources, panel, sums); }
  return adjacent;
}

// `request_next` is a constant, true if the next tile's rows follow these and may not be in cache.
INLINE void multiply_tile(const Gather *g, const Window *windows, __global const float *input,
                          const int pitch, const bool request_next, __global const simd *panel,
                          simd_total totals[TILE_M][REGISTERS]) {
  // Volatile keeps the earlier partial sums in memory, and every register for the present one.
  volatile simd_total earlier[TILE_M][REGISTERS];
  bool spilled = false;
  simd sums[TILE_M][REGISTERS];
  FOR_TILE(i, j) { sums[i][j] = 0.0f; }
  int pending = 0;
  const bool narrow = NARROW_DEPTH && pitch == 4;
  const int stride = narrow ? stride_of(g, windows) : 0;
  for (int ky = 0; ky < g->kernel_height; ky++) {
    if (narrow && multiply_line(g, windows, stride, ky, input, panel, sums)) {
      panel += g->kernel_width * NARROW_DEPTH * REGISTERS;
      continue;
    }
    for (int kx = 0; kx < g->kernel_width; kx++) {
      __global const float *sources[TILE_M];
      UNROLL for (int i = 0; i < TILE_M; i++) {
        const int pixel = pixel_at(g, &windows[i], ky, kx);
        sources[i] = GATHER && pixel < 0 ? g->zeros : input + (long)pixel * pitch;
      }
      if (GATHER && !NARROW_DEPTH && g->depth < pitch) {
        // The next group's channels: a group's own lie too far apart for the hardware to foresee.
        UNROLL for (int i = 0; i < TILE_M; i++) { request_line(sources[i] + g->depth); }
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
        long k = first;
        KEEP_ROLLED for (; k + LINE_FLOATS <= end; k += LINE_FLOATS) {
          UNROLL for (int i = 0; request_next && i < TILE_M; i++) {
            request_line(sources[i] + k + TILE_M * pitch);
          }
          UNROLL for (int n = 0; n < LINE_FLOATS; n++, panel += REGISTERS) {
            multiply_column(sources, k + n, panel, sums);
          }
        }
        KEEP_ROLLED for (; k < end; k++, panel += REGISTERS) {
          multiply_column(sources, k, panel, sums);
        }
      }
    }
  }
  FOR_TILE(i, j) { totals[i][j] = to_simd_total(sums[i][j]); }
  if (spilled) {
    FOR_TILE(i, j) { totals[i][j] += earlier[i][j]; }
  }
}
