// A convolution and the depthwise one that follows it, on tensor cores in one launch. A work-item
// sums LANES channels of one patch of the block. Both epilogues are of one kind.

#include "matrix/block.cl"

typedef struct {
  __local const char *corner; // At the work-item's channels.
  int first_pixel, output_width, lines, columns;
} Patch;

INLINE floatv patch_input(const Patch *p, const int y, const int x, const int channel) {
  return widen(
      *(__local const halfv_bits *)held_at((__local char *)p->corner, y * HELD_COLUMNS + x, 0));
}

#include "conv/patch_sums.cl"

#define PATCHES_ACROSS (BLOCK_WIDTH / PATCH_WIDTH)

__kernel WORK_GROUP(ITEMS) void convolve(BLOCK_PARAMETERS) {
  BLOCK_MEMORY(memory);
  skip_first_build();
  const Source source = SOURCE_FROM_PARAMETERS;
  const Sweep sweep = SWEEP_FROM_PARAMETERS;
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const Block block = block_of(&sweep);
  open_block(&source, &block, memory);

  const uint item = get_local_id(0), own = item % (TILE_N / LANES) * LANES;
  const uint number = item / (TILE_N / LANES);
  const int y = number / PATCHES_ACROSS * PATCH_HEIGHT, x = number % PATCHES_ACROSS * PATCH_WIDTH;
  const Patch patch = {.corner = held_at(memory, y * STRIDE_Y * HELD_COLUMNS + x * STRIDE_X, own),
                       .first_pixel = output_pixel(&sweep, &block, y, x),
                       .output_width = result_width,
                       .lines = min(BLOCK_HEIGHT, result_height - block.y) - y,
                       .columns = result_width - block.x - x};
  KEEP_ROLLED for (int slice = 0; slice < filters; slice += TILE_N) {
    convolve_slice(&source, &sweep, &block, memory, slice, 0);
    if (patch.lines > 0 && slice + own < filters) {
      convolve_patch(&patch, taps, filters, &epilogue, slice + own);
    }
  }
}
