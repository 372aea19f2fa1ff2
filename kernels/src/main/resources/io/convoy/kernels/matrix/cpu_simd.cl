// What the CPU's inner loops share.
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

#define LINE_FLOATS 16

// OpenCL's own prefetch does nothing on PoCL. The address need not be valid.
INLINE void request_line(__global const void *address) {
#ifdef __clang__
  __builtin_prefetch((const void *)(ulong)address, 0, 2);
#endif
}

INLINE void request_lines(__global const float *first, const int floats) {
  UNROLL for (int n = 0; n < floats; n += LINE_FLOATS) { request_line(first + n); }
}

// Rows lie too far apart for the hardware to see them coming.
INLINE void request_results(const Epilogue *e, const long row, const int first_channel) {
  request_lines(e->output + row * e->pitch + first_channel, TILE_N);
  if (RESIDUAL) { request_lines(e->residual + row * e->residual_pitch + first_channel, TILE_N); }
}
