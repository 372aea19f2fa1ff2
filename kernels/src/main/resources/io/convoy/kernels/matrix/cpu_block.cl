// A block of rows times one panel, a register tile at a time, through the epilogue.
//
// BLOCK_M    rows in a block, a multiple of TILE_M

#include "matrix/cpu_tile.cl"

#define SUMMED_ROWS TILE_M
#include "matrix/cpu_finish.cl"

typedef struct {
  int first_row, rows;
  Window windows[BLOCK_M];
} Block;

INLINE void open_block(Block *block, const Gather *g, const int first_row, const int end) {
  block->first_row = first_row;
  block->rows = min(BLOCK_M, end - first_row);
  Window window = window_of(g, first_row);
  for (int i = 0; GATHER && i < BLOCK_M; i++) {
    block->windows[i] = window;
    // Only a new line needs divisions. Rows past the end repeat the last.
    if (i + 1 < block->rows) {
      window.column_entries += g->kernel_width;
      if (window.column_entries == g->output_width * g->kernel_width) {
        window = window_of(g, first_row + i + 1);
      }
    }
  }
}

OUT_OF_LINE void multiply_block(const Block *restrict block, const Gather *restrict g,
                                __global const float *input, const int pitch,
                                __global const simd *restrict panel, const Epilogue *restrict e,
                                const int first_channel, const int width) {
  for (int m = 0; m < block->rows; m += TILE_M) {
    const int row = block->first_row + m, height = min(TILE_M, block->rows - m);
    simd_total totals[TILE_M][REGISTERS];
    UNROLL for (int i = 0; i < TILE_M; i++) { request_results(e, row + i, first_channel); }
    Window plain[TILE_M];
    UNROLL for (int i = 0; i < TILE_M; i++) { plain[i] = window_of(g, row + min(i, height - 1)); }
    multiply_tile(g, GATHER ? block->windows + m : plain, input, pitch, !GATHER, panel, totals);
    finish_rows(e, totals, row, height, first_channel, width);
  }
}
