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

#define PASS_WIDTH (TILE_N < 128 / SLABS ? TILE_N : 128 / SLABS)

INLINE void store_tile(const Epilogue *e, const total_t totals[SLABS][TILE_N / 2],
                       const int first_row, const int rows, const int first_channel,
                       const int width) {
  const int lane = get_local_id(0) % 32, warp = get_local_id(0) / 32;
  const int top = first_row + warp * SLABS * 16 + lane / 4, left = lane % 4 * LANES;
  UNROLL for (int pass = 0; pass < TILE_N; pass += PASS_WIDTH) {
    // Requested together, because a load behind each store would wait out its latency alone.
    floatv residuals[PASS_WIDTH / (4 * LANES)][2 * SLABS];
    UNROLL for (int n = 0; n < PASS_WIDTH; n += 4 * LANES) {
      UNROLL for (int strip = 0; strip < 2 * SLABS; strip++) {
        residuals[n / (4 * LANES)][strip] = residual_at(
            e, min(top + strip * 8, rows - 1), first_channel + min(pass + n + left, width - LANES));
      }
    }
    UNROLL for (int n = 0; n < PASS_WIDTH; n += 4 * LANES) {
      const int channel = first_channel + pass + n + left;
      if (pass + n + left >= width) { return; }
      const totalv bias = bias_at(e, channel);
      UNROLL for (int strip = 0; strip < 2 * SLABS; strip++) {
        total_t lanes[LANES];
        UNROLL for (int i = 0; i < LANES; i++) {
          lanes[i] = totals[strip / 2][(pass + n) / 2 + i / 2 * 4 + strip % 2 * 2 + i % 2];
        }
        if (top + strip * 8 < rows) {
          finish_with(e, vloadv(0, lanes) + bias, residuals[n / (4 * LANES)][strip],
                      top + strip * 8, channel);
        }
      }
    }
  }
}
