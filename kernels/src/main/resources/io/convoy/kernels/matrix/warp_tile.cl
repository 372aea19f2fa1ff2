// What the kernels for NVIDIA tensor cores share: a warp's part of the tile, in inline PTX.
//
// Each warp owns SLABS strips of 16 rows across the whole tile. The weights' columns were packed in
// an order that leaves each work-item with LANES adjacent channels, so results go from registers to
// memory as whole vectors.
//
// OPERANDS      see operands.cl
// WARPS         a multiple of 4
// HOPPER        multiply with wgmma rather than mma.sync

#include "matrix/product.cl"

#include "matrix/operands.cl"

#define ITEMS (WARPS * 32)
#define SLABS (TILE_M / (WARPS * 16))
#define WEIGHT_STAGE_BYTES (TILE_N * STEP_BYTES)

// For every 8 columns, a work-item holds two adjacent ones of its row and of the row 8 below.
typedef float Sums[SLABS][TILE_N / 2];
#define FOR_SUMS(slab, i) \
  UNROLL for (int slab = 0; slab < SLABS; slab++) UNROLL \
    for (int i = 0; i < TILE_N / 2; i++)

INLINE uint4 load_matrices(const uint address) {
  uint x, y, z, w;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
               : "r"(address)
               : "memory");
  return (uint4)(x, y, z, w);
}

#if HOPPER
#include "matrix/hopper.cl"
#else
#include "matrix/ampere.cl"
#endif

// Chunks are permuted within a row so that the same chunk of eight rows covers all banks.
INLINE uint swizzled(const uint row, const uint byte) {
  return row * STEP_BYTES + (byte ^ row % 8 * CHUNK_BYTES);
}

// The work-group's part of the product. `rows` and `width` may end inside the tile.
typedef struct {
  int set, first_row, rows, first_channel, width;
  __global const char *panel;
} Place;

INLINE Place place_of(__global const char *weights, const int rows, const int columns,
                      const uint panels, const int steps) {
  const uint set = get_group_id(1), tile = get_group_id(0), p = tile % panels;
  const Place place = {
      .set = set,
      .first_row = tile / panels * TILE_M,
      .rows = rows,
      .first_channel = set * columns + p * TILE_N,
      .width = columns - p * TILE_N,
      .panel = weights + HEADER_BYTES + (long)(set * panels + p) * steps * WEIGHT_STAGE_BYTES};
  return place;
}

// The stage being multiplied, the one before it, and the phase of their barriers.
typedef struct {
  uint current, free, parity;
} Turn;

#define FIRST_TURN {0, STAGES - 1, 0}

INLINE void next_turn(Turn *turn) {
  turn->free = turn->current;
  turn->current = turn->current == STAGES - 1 ? 0 : turn->current + 1;
  turn->parity ^= turn->current == 0;
}

// The compiler would turn an `if` into a branch around all that leads up to the store.
INLINE void finish_if(const int wanted, const Epilogue *e, const totalv total,
                      const Residual residual, const int pixel, const int channel) {
  __global output_t *to = output_address(e, pixel, channel);
#if OUTPUT_HALF
  const halfv_bits words = halves_of(e, total, residual, channel);
#else
  const uint4 words = as_uint4(result_of(e, total, residual, channel));
#endif
#if OUTPUT_HALF && LANES == 4
  asm volatile(
      "{ .reg .pred p; setp.ne.s32 p, %0, 0; @p st.global.v2.b32 [%1], {%2, %3}; }" ::"r"(wanted),
      "l"((ulong)to), "r"(words.x), "r"(words.y));
#else
  asm volatile(
      "{ .reg .pred p; setp.ne.s32 p, %0, 0; @p st.global.v4.b32 [%1], {%2, %3, %4, %5}; }" ::"r"(
          wanted),
      "l"((ulong)to), "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w));
#endif
}

#define LINE_CHANNELS (128 / (int)sizeof(output_t))
#define LINES_PER_ROW ((TILE_N + LINE_CHANNELS - 1) / LINE_CHANNELS)

// Brings the tile's residual into the L2 cache, so that memory works while the tensor cores do.
INLINE void request_residual(const Epilogue *e, const Place *place) {
  UNROLL for (uint first = 0; RESIDUAL && first < TILE_M * LINES_PER_ROW; first += ITEMS) {
    const uint line = first + get_local_id(0);
    const int row = place->first_row + line / LINES_PER_ROW;
    const int column = line % LINES_PER_ROW * LINE_CHANNELS;
    if (line < TILE_M * LINES_PER_ROW && row < place->rows && column < place->width) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(
          (ulong)residual_address(e, row, place->first_channel + column)));
    }
  }
}

// A pass is as wide as leaves the registers for its residual.
#define PASS_LIMIT (128 / SLABS / (int)sizeof(output_t))
#define PASS_WIDTH (TILE_N < PASS_LIMIT ? TILE_N : PASS_LIMIT)

// Only the stores are conditional: a load behind a branch would wait out its latency alone.
INLINE void store_tile(const Epilogue *e, const total_t totals[SLABS][TILE_N / 2],
                       const Place *place) {
  const int rows = place->rows, first_channel = place->first_channel, width = place->width;
  const int lane = get_local_id(0) % 32, warp = get_local_id(0) / 32;
  const int top = place->first_row + warp * SLABS * 16 + lane / 4, left = lane % 4 * LANES;
  UNROLL for (int pass = 0; pass < TILE_N; pass += PASS_WIDTH) {
    Residual residuals[PASS_WIDTH / (4 * LANES)][2 * SLABS];
    UNROLL for (int n = 0; n < PASS_WIDTH; n += 4 * LANES) {
      UNROLL for (int strip = 0; strip < 2 * SLABS; strip++) {
        residuals[n / (4 * LANES)][strip] = residual_at(
            e, min(top + strip * 8, rows - 1), first_channel + min(pass + n + left, width - LANES));
      }
    }
    UNROLL for (int n = 0; n < PASS_WIDTH; n += 4 * LANES) {
      const int channel = first_channel + min(pass + n + left, width - LANES);
      const totalv bias = bias_at(e, channel);
      UNROLL for (int strip = 0; strip < 2 * SLABS; strip++) {
        total_t lanes[LANES];
        UNROLL for (int i = 0; i < LANES; i++) {
          lanes[i] = totals[strip / 2][(pass + n) / 2 + i / 2 * 4 + strip % 2 * 2 + i % 2];
        }
        finish_if(top + strip * 8 < rows & pass + n + left < width, e, vloadv(0, lanes) + bias,
                  residuals[n / (4 * LANES)][strip], top + strip * 8, channel);
      }
    }
  }
}
