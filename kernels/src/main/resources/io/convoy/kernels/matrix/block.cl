// An fp16 convolution on tensor cores whose result stays in local memory, for a window to sweep.
//
// A work-group computes the pixels that one block of the window's outputs reads, in slices of
// TILE_N channels. It holds all of its input at once, so this serves shallow layers: stems, and the
// expansions of mobile networks. Their results are the largest tensors of a network.
//
// BLOCK_HEIGHT, BLOCK_WIDTH      the window's outputs, which read at most TILE_M pixels
// FIRST_HEIGHT, FIRST_WIDTH      the convolution's kernel
// FIRST_STRIDE_Y, FIRST_STRIDE_X
// PIXEL_CHUNKS                   the depth of its input
// SOURCE_LINES, SOURCE_COLUMNS   the input pixels that the work-group reads
// STAGES                         the steps of its weights

#include "matrix/warp_tile.cl"

#include "conv/sweep.cl"

#define BLOCK_PARAMETERS \
  REGION(input), const int input_pitch, const int input_height, const int input_width, \
      const int input_pad_top, const int input_pad_left, __global const char *restrict weights, \
      const int panel_width, __global const float *restrict first_bias, \
      __global const int *restrict first_scaling, const float first_a, const float first_b, \
      SWEEP_PARAMETERS, EPILOGUE_PARAMETERS

typedef struct {
  __global const input_t *pixels;
  int pitch, height, width, pad_top, pad_left;
  __global const char *weights;
  int panel_width, filters;
  Epilogue epilogue;
} Source;

#define SOURCE_FROM_PARAMETERS \
  { \
    START_OF(input, input_t), input_pitch, input_height, input_width, input_pad_top, \
        input_pad_left, weights, panel_width, filters, { \
      0, 0, output_channels, first_bias, first_scaling, first_a, first_b \
    } \
  }

#define HELD_LINES LINES_UNDER(BLOCK_HEIGHT)
#define HELD_COLUMNS COLUMNS_UNDER(BLOCK_WIDTH)

// Where the work-group's outputs start, and where the pixels under them do.
typedef struct {
  int image, y, x, top, left;
} Block;

INLINE Block block_of(const Sweep *s) {
  const uint across = (s->output_width + BLOCK_WIDTH - 1) / BLOCK_WIDTH;
  const uint down = (s->output_height + BLOCK_HEIGHT - 1) / BLOCK_HEIGHT;
  const uint number = get_group_id(0), band = number / across;
  const int y = band % down * BLOCK_HEIGHT, x = number % across * BLOCK_WIDTH;
  const Block block = {.image = band / down,
                       .y = y,
                       .x = x,
                       .top = y * STRIDE_Y - s->pad_top,
                       .left = x * STRIDE_X - s->pad_left};
  return block;
}

// Counted across the batch, for `y` and `x` within the block.
INLINE int output_pixel(const Sweep *s, const Block *block, const int y, const int x) {
  return (block->image * s->output_height + block->y + y) * s->output_width + block->x + x;
}

// An odd pitch and a skew between lines put any 8 adjacent rows of the product in different banks.
#define SKEW ((HELD_COLUMNS - FIRST_STRIDE_Y * SOURCE_COLUMNS) & 7)
#define SOURCE_OFFSET(line, column) \
  (((line) * SOURCE_COLUMNS + (line) / FIRST_STRIDE_Y * SKEW + (column)) * (PIXEL_CHUNKS | 1) * \
   CHUNK_BYTES)

// Local memory has a slice of the result, in planes of 32 channels, then the operands.
#define PLANE_CHANNELS 32
#define WEIGHTS_AT (TILE_M * TILE_N * 2)
#define SOURCE_AT (WEIGHTS_AT + STAGES * WEIGHT_STAGE_BYTES)
#define BARRIERS_AT (SOURCE_AT + SOURCE_OFFSET(SOURCE_LINES, 0))
#define BLOCK_MEMORY(name) __local char name[BARRIERS_AT + STAGES * 8] __attribute__((aligned(128)))

// `channel` counts from the slice's first.
INLINE __local char *held_at(__local char *memory, const uint pixel, const uint channel) {
  return memory + 2 * ((channel / PLANE_CHANNELS * TILE_M + pixel) * PLANE_CHANNELS +
                       channel % PLANE_CHANNELS);
}

INLINE void request_source(const Source *s, const Block *block, const uint to) {
  const int top = block->top * FIRST_STRIDE_Y - s->pad_top;
  const int left = block->left * FIRST_STRIDE_X - s->pad_left;
  const uint copies = SOURCE_LINES * SOURCE_COLUMNS * PIXEL_CHUNKS;
  UNROLL for (uint first = 0; first < copies; first += ITEMS) {
    const uint copy = min(first + (uint)get_local_id(0), copies - 1);
    const uint pixel = copy / PIXEL_CHUNKS, byte = copy % PIXEL_CHUNKS * CHUNK_BYTES;
    const uint line = pixel / SOURCE_COLUMNS, column = pixel % SOURCE_COLUMNS;
    const bool inside = top + line < (uint)s->height & left + column < (uint)s->width;
    const uint index = (block->image * s->height + top + line) * s->width + left + column;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                     to + SOURCE_OFFSET(line, column) + byte),
                 "l"((ulong)offset_by((__global const char *)s->pixels + byte, inside ? index : 0,
                                      s->pitch * sizeof(input_t))),
                 "r"(inside ? CHUNK_BYTES : 0)
                 : "memory");
  }
}

#define DEPTH_CHUNKS (FIRST_HEIGHT * FIRST_WIDTH * PIXEL_CHUNKS)

// The weights past the last chunk are zero, so that one may be read again.
INLINE uint chunk_offset(const uint wanted) {
  const uint chunk = min(wanted, DEPTH_CHUNKS - 1u), tap = chunk / PIXEL_CHUNKS;
  return SOURCE_OFFSET(tap / FIRST_WIDTH, tap % FIRST_WIDTH) + chunk % PIXEL_CHUNKS * CHUNK_BYTES;
}

INLINE void multiply_source(Sums sums, const uint memory, const uint parity) {
  const uint source = memory + SOURCE_AT, weights = memory + WEIGHTS_AT;
  const uint item = get_local_id(0);
  uint corners[SLABS];
  UNROLL for (int slab = 0; slab < SLABS; slab++) {
    const uint row =
        min((item / 32 * SLABS + slab) * 16 + item % 16, HELD_LINES * HELD_COLUMNS - 1u);
    corners[slab] = source + SOURCE_OFFSET(row / HELD_COLUMNS * FIRST_STRIDE_Y,
                                           row % HELD_COLUMNS * FIRST_STRIDE_X);
  }
  UNROLL for (int stage = 0; stage < STAGES; stage++) {
    await_weights(memory + BARRIERS_AT + stage * 8, parity);
  }
  UNROLL for (uint chunk = 0; chunk < DEPTH_CHUNKS; chunk += 2) {
    const uint offset = item % 32 < 16 ? chunk_offset(chunk) : chunk_offset(chunk + 1);
    uint4 fragments[SLABS];
    UNROLL for (int slab = 0; slab < SLABS; slab++) {
      fragments[slab] = load_matrices(corners[slab] + offset);
    }
    begin_products(sums);
    add_products(sums, fragments,
                 weights + chunk / CHUNKS * WEIGHT_STAGE_BYTES + chunk % CHUNKS * MATRIX_BYTES,
                 chunk == 0);
    commit_products();
    await_all_but_last_products();
  }
  await_products(sums);
}

// The weights were packed for vectors of 8 lanes, which are two here.
INLINE void hold_results(const Source *s, Sums sums, __local char *memory, const int slice) {
  const uint lane = get_local_id(0) % 32, warp = get_local_id(0) / 32;
  UNROLL for (int plane = 0; plane < TILE_N; plane += PLANE_CHANNELS) {
    const int own = plane + lane % 4 * 8, channel = min(slice + own, s->filters - 8);
    const floatv biases[2] = {load_floats(s->epilogue.bias + channel),
                              load_floats(s->epilogue.bias + channel + LANES)};
    __local char *first = held_at(memory, warp * SLABS * 16 + lane / 4, own);
    UNROLL for (int strip = 0; strip < 2 * SLABS; strip++) {
      uint2 halves[2];
      UNROLL for (int v = 0; v < 2; v++) {
        const float *sum = sums[strip / 2] + plane / 2 + v * 8 + strip % 2 * 2;
        halves[v] = halves_of(&s->epilogue, (floatv)(sum[0], sum[1], sum[4], sum[5]) + biases[v], 0,
                              channel + v * LANES);
      }
      *(__local uint4 *)held_at(first, strip * 8, 0) = (uint4)(halves[0], halves[1]);
    }
  }
}

// Each warp overwrites those of its own rows that lie outside the image.
INLINE void hold_padding(const Sweep *s, const Block *block, __local char *memory,
                         const uint padding) {
  asm volatile("bar.warp.sync -1;" ::: "memory");
  const uint lane = get_local_id(0) % 32, warp = get_local_id(0) / 32;
  UNROLL for (int first = 0; first < SLABS * 16; first += 32) {
    const uint row = warp * SLABS * 16 + first + lane;
    if (block->top + row / HELD_COLUMNS >= (uint)s->height |
        block->left + row % HELD_COLUMNS >= (uint)s->width) {
      UNROLL for (int channel = 0; channel < TILE_N; channel += 8) {
        *(__local uint4 *)held_at(held_at(memory, row, 0), 0, channel) = padding;
      }
    }
  }
}

INLINE void request_slice(const Source *s, const uint memory, const int slice) {
  const uint within = slice & (s->panel_width - 1);
  UNROLL for (int stage = 0; stage < STAGES; stage++) {
    const uint column = (slice - within) * STAGES + stage * s->panel_width + within;
    request_weights(memory + WEIGHTS_AT + stage * WEIGHT_STAGE_BYTES,
                    offset_by(s->weights + HEADER_BYTES, column, STEP_BYTES),
                    memory + BARRIERS_AT + stage * 8);
  }
}

INLINE void open_block(const Source *s, const Block *block, __local char *memory) {
  const uint address = (uint)(ulong)memory;
  open_weight_stages(address + BARRIERS_AT);
  request_slice(s, address, 0);
  request_source(s, block, address + SOURCE_AT);
}

// Leaves the channels from `slice` on for `held_at`, and requests the next slice's weights. Pixels
// outside the image hold the two fp16 of `padding`.
INLINE void convolve_slice(const Source *s, const Sweep *sweep, const Block *block,
                           __local char *memory, const uint slice, const uint padding) {
  asm volatile("cp.async.wait_all;" ::: "memory");
  barrier(CLK_LOCAL_MEM_FENCE); // The operands have arrived, and the last slice has been swept.
  Sums sums;
  FOR_SUMS(slab, i) { sums[slab][i] = 0.0f; }
  multiply_source(sums, (uint)(ulong)memory, slice / TILE_N % 2);
  hold_results(s, sums, memory, slice);
  hold_padding(sweep, block, memory, padding);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (slice + TILE_N < s->filters) { request_slice(s, (uint)(ulong)memory, slice + TILE_N); }
}
