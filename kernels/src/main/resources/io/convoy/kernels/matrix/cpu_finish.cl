// Takes a CPU's finished sums through the epilogue.
//
// SUMMED_ROWS    rows that the inner loop sums at once

// Straight from the registers, with no check. For a short sum the epilogue is much of the work.
INLINE void finish_whole_rows(const Epilogue *e, simd_total totals[SUMMED_ROWS][REGISTERS],
                              const int first_row, const int first_channel, const int width) {
  const Epilogue unpadded = without_padding(e);
  UNROLL for (int n = 0; n < TILE_N; n += LANES) {
    if (n > 0 && n >= width) { return; }
    const totalv offset = bias_at(e, first_channel + n);
    UNROLL for (int i = 0; i < SUMMED_ROWS; i++) {
      const totalv total = *(totalv *)((total_t *)totals[i] + n);
      finish(&unpadded, total + offset, first_row + i, first_channel + n);
    }
  }
}

INLINE void finish_rows(const Epilogue *e, simd_total totals[SUMMED_ROWS][REGISTERS],
                        const int first_row, const int height, const int first_channel,
                        const int width) {
  if (CHEAP_EPILOGUE && height == SUMMED_ROWS && first_channel + width <= e->channels) {
    finish_whole_rows(e, totals, first_row, first_channel, width);
    return;
  }
  // A copy, because a variable index would keep `totals` itself in memory.
  simd_total stored[SUMMED_ROWS][REGISTERS];
  UNROLL for (int i = 0; i < SUMMED_ROWS; i++) {
    UNROLL for (int j = 0; j < REGISTERS; j++) { stored[i][j] = totals[i][j]; }
  }
  for (int n = 0; n < width; n += LANES) {
    const totalv offset = bias_at(e, first_channel + n);
    for (int i = 0; i < height; i++) {
      const totalv total = *(totalv *)((total_t *)stored[i] + n);
      finish(e, total + offset, first_row + i, first_channel + n);
    }
  }
}
