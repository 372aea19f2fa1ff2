// Transposes LANES vectors in registers. Each round moves one bit of an element's column
// into its row.
INLINE void transpose(floatv square[LANES]) {
  UNROLL for (int bit = 1; bit < LANES; bit *= 2) {
    floatv dealt[LANES];
    UNROLL for (int i = 0; i < LANES / 2; i++) {
      dealt[i] = (floatv)(square[2 * i].even, square[2 * i + 1].even);
      dealt[i + LANES / 2] = (floatv)(square[2 * i].odd, square[2 * i + 1].odd);
    }
    UNROLL for (int i = 0; i < LANES; i++) { square[i] = dealt[i]; }
  }
}
