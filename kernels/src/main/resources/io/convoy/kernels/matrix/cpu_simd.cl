// What the CPU's inner loops share.
//
// VECTOR_WIDTH    floats in a SIMD register

#include "matrix/product.cl"

#include "common/prefetch.cl"

typedef JOIN(float, VECTOR_WIDTH) simd;
#define REGISTERS (TILE_N / VECTOR_WIDTH)

#if REQUANTIZE == REQUANTIZE_NONE
typedef simd simd_total;
#define to_simd_total(partial) (partial)
#else
typedef JOIN(int, VECTOR_WIDTH) simd_total;
#define to_simd_total JOIN(convert_int, VECTOR_WIDTH)
#endif

// Rows lie too far apart for the hardware to see them coming.
INLINE void request_results(const Epilogue *e, const long row, const int first_channel) {
  request_lines(e->output + row * e->pitch + first_channel, TILE_N);
  if (RESIDUAL) { request_lines(e->residual + row * e->residual_pitch + first_channel, TILE_N); }
}
