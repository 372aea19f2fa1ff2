// The matrix core for CPUs where many inputs are zero, as they are after a ReLU. It skips them.
//
// Rows differ in where their zeros are, so the registers hold one row of TILE_N sums, and each
// product loads its weight. To keep those loads in the first-level cache, all the rows of a block
// take their turn at a slab of weights, SPAN deep, before the next slab.
//
// TILE_M    the most rows in a work-item's block
// PANELS    the most panels in its run

#include "matrix/cpu_simd.cl"

#define SUMMED_ROWS 1
#include "matrix/cpu_finish.cl"

#define SPAN 64
#define SLAB_LINES (SPAN * TILE_N / LINE_FLOATS)
#define LINES_PER_ROW (SLAB_LINES / 64)
#define ROWS_AHEAD 4

#define FOR_REGISTERS(j) UNROLL for (int j = 0; j < REGISTERS; j++)

// Up to SPAN channels under one tap, for each row of a block.
typedef struct {
  int first_row, rows;
  bool is_first, is_last;
  __global const float *values[TILE_M];
  ulong nonzero[TILE_M];
} Span;

INLINE uint or_lanes(const uint8 eight) {
  const uint4 four = eight.lo | eight.hi;
  const uint2 two = four.lo | four.hi;
  return two.x | two.y;
}

// A bit for each value. NaN counts as nonzero.
INLINE ulong nonzero_bits(__global const float *values, const int count) {
  const uint8 lane_bits = (uint8)(1, 2, 4, 8, 16, 32, 64, 128);
  uint8 words[2] = {0, 0};
  UNROLL for (int i = 0; i < SPAN; i += 8) {
    if (i >= count) { break; }
    words[i / 32] |= as_uint8(UNALIGNED(float8, values + i) != 0.0f) & (lane_bits << (i % 32));
  }
  return upsample(or_lanes(words[1]), or_lanes(words[0])) & (ULONG_MAX >> (SPAN - count));
}

INLINE void multiply_row(__global const float *values, ulong nonzero, __global const simd *slab,
                         simd_total totals[REGISTERS]) {
  simd sums[REGISTERS];
  FOR_REGISTERS(j) { sums[j] = 0.0f; }
  KEEP_ROLLED for (; nonzero; nonzero &= nonzero - 1) {
    const ulong k = trailing_zeros(nonzero);
    FOR_REGISTERS(j) { sums[j] += values[k] * slab[k * REGISTERS + j]; }
  }
  FOR_REGISTERS(j) { totals[j] = to_simd_total(sums[j]); }
}

// Adds a span's products with one slab to `earlier`; the last span finishes the rows instead.
OUT_OF_LINE void multiply_span(const Span *restrict span, __global const simd *restrict slab,
                               __global const simd *next_slab, const long next_values,
                               simd_total (*restrict earlier)[REGISTERS],
                               const Epilogue *restrict e, const int channel, const int width) {
  for (int i = 0; i < span->rows; i++) {
    request_lines((__global const float *)next_slab + i * LINES_PER_ROW % SLAB_LINES * LINE_FLOATS,
                  LINES_PER_ROW * LINE_FLOATS);
    if (next_values) { request_lines(span->values[i] + next_values, SPAN); }
    if (span->is_last) { request_results(e, span->first_row + i + ROWS_AHEAD, channel); }

    simd_total totals[REGISTERS];
    multiply_row(span->values[i], span->nonzero[i], slab, totals);
    if (!span->is_first) {
      FOR_REGISTERS(j) { totals[j] += earlier[i][j]; }
    }
    if (span->is_last) {
      finish_rows(e, &totals, span->first_row + i, 1, channel, width);
    } else {
      FOR_REGISTERS(j) { earlier[i][j] = totals[j]; }
    }
  }
}

// `weights` and `first_channel` are those of the run's first panel, and `width` is the whole run's.
OUT_OF_LINE void multiply_block(const Gather *restrict g, __global const float *input,
                                const int pitch, const int first_row, const int rows,
                                __global const simd *weights, const int steps,
                                const Epilogue *restrict e, const int first_channel,
                                const int width) {
  Window windows[TILE_M];
  int pixels[TILE_M];
  simd_total earlier[PANELS][TILE_M][REGISTERS];
  Span span;
  span.first_row = first_row;
  span.rows = rows;
  // Asking at run time costs this loop nothing, and spares a network a second program.
  const bool gathers = g->rows != 0;
  for (int i = 0; gathers && i < rows; i++) { windows[i] = window_of(g, first_row + i); }

  const int taps = g->kernel_height * g->kernel_width;
  for (int tap = 0; tap < taps; tap++) {
    for (int i = 0; i < rows; i++) {
      pixels[i] = gathers ? pixel_at(g, &windows[i], tap / g->kernel_width, tap % g->kernel_width)
                          : first_row + i;
    }
    for (int first = 0; first < g->depth; first += SPAN) {
      const int count = min(SPAN, g->depth - first);
      span.is_first = tap == 0 && first == 0;
      span.is_last = tap == taps - 1 && first + count == g->depth;
      for (int i = 0; i < rows; i++) {
        span.values[i] = input + (long)pixels[i] * pitch + first;
        span.nonzero[i] = pixels[i] < 0 ? 0 : nonzero_bits(span.values[i], count);
      }
      __global const simd *slab = weights;
      weights += count * REGISTERS;
      for (int n = 0; n < width; n += TILE_N, slab += (long)steps * REGISTERS) {
        const bool turns = n + TILE_N >= width;
        const long next_values = span.is_last ? (long)rows * pitch - first : SPAN;
        multiply_span(&span, slab, turns ? weights : slab + (long)steps * REGISTERS,
                      turns ? next_values : 0, earlier[n / TILE_N], e, first_channel + n,
                      min(TILE_N, width - n));
      }
    }
  }
}

__kernel WORK_GROUP(1) void multiply(PRODUCT_PARAMETERS) {
  const Gather gather = GATHER_FROM_PARAMETERS;
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const long block = get_group_id(0), blocks = get_num_groups(0);
  const int run = get_group_id(1), runs = get_num_groups(1), set = get_group_id(2);
  // Blocks are even, because a short one would load all the weights for a few rows.
  const int first_row = rows * block / blocks, end_row = rows * (block + 1) / blocks;
  const int panel = panels * run / runs, end_panel = panels * (run + 1) / runs;

  multiply_block(
      &gather, START_OF(input, float) + set * depth, input_pitch, first_row, end_row - first_row,
      (__global const simd *)weights + (long)(set * panels + panel) * steps * REGISTERS, steps,
      &epilogue, set * columns + panel * TILE_N, min(end_panel * TILE_N, columns) - panel * TILE_N);
}
