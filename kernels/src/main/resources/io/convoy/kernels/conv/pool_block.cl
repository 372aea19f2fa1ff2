// A convolution and the max pool that follows it, on tensor cores in one launch.

#include "matrix/block.cl"

#define MINUS_INFINITIES 0xFC00FC00u
#define VECTORS (TILE_N / 8)

INLINE uint4 larger_halves(const uint4 a, const uint4 b) {
  uint words[4] = {a.x, a.y, a.z, a.w};
  const uint others[4] = {b.x, b.y, b.z, b.w};
  UNROLL for (int i = 0; i < 4; i++) {
    asm("max.NaN.f16x2 %0, %0, %1;" : "+r"(words[i]) : "r"(others[i]));
  }
  return (uint4)(words[0], words[1], words[2], words[3]);
}

INLINE void pool_slice(const Sweep *s, const Block *block, __local char *memory, const Epilogue *e,
                       const int own, const int channel) {
  UNROLL for (uint first = 0; first < BLOCK_HEIGHT * BLOCK_WIDTH; first += ITEMS / VECTORS) {
    const uint number = first + (uint)get_local_id(0) / VECTORS;
    const int y = number / BLOCK_WIDTH, x = number % BLOCK_WIDTH;
    if (y < min(BLOCK_HEIGHT, s->output_height - block->y) && block->x + x < s->output_width) {
      __local char *corner = held_at(memory, y * STRIDE_Y * HELD_COLUMNS + x * STRIDE_X, own);
      uint4 largest = *(__local uint4 *)corner;
      UNROLL for (int tap = 1; tap < KERNEL_HEIGHT * KERNEL_WIDTH; tap++) {
        const int pixel = tap / KERNEL_WIDTH * HELD_COLUMNS + tap % KERNEL_WIDTH;
        largest = larger_halves(largest, *(__local uint4 *)held_at(corner, pixel, 0));
      }
      *(__global uint4 *)output_address(e, output_pixel(s, block, y, x), channel) = largest;
    }
  }
}

__kernel WORK_GROUP(ITEMS) void convolve(BLOCK_PARAMETERS) {
  BLOCK_MEMORY(memory);
  skip_first_build();
  const Source source = SOURCE_FROM_PARAMETERS;
  const Sweep sweep = SWEEP_FROM_PARAMETERS;
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const Block block = block_of(&sweep);
  open_block(&source, &block, memory);

  const int own = get_local_id(0) % VECTORS * 8;
  KEEP_ROLLED for (int slice = 0; slice < filters; slice += TILE_N) {
    convolve_slice(&source, &sweep, &block, memory, slice, MINUS_INFINITIES);
    if (slice + own < filters) { pool_slice(&sweep, &block, memory, &epilogue, own, slice + own); }
  }
}
