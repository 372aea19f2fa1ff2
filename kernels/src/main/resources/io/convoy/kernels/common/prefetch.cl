// Asks a CPU for cache lines ahead of their use.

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
