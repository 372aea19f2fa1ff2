// A step of a product on tensor cores, for each kind of operands, and the totals that steps add to.
//
// PARTIAL_SUMS    tensor cores truncate as they add, so each step's sums move to ordinary registers

#include "matrix/warp_tile.cl"

// A step of the warp's rows, each fragment matching two chunks of the weights. Split operands have
// two fragments of high parts, then two of low parts.
typedef uint4 Fragments[4][SLABS];
// What undoes the scaling of split operands, for each of a work-item's rows.
typedef float Factors[SLABS][2];
typedef total_t Totals[SLABS][TILE_N / 2];

// The larger halves of a pair of bfloat16 among the four work-items that share two rows.
INLINE uint largest_in_quad(uint pair) {
  UNROLL for (int distance = 1; distance <= 2; distance++) {
    asm volatile(
        "{ .reg .b32 other; shfl.sync.bfly.b32 other, %0, %1, 31, -1; max.bf16x2 %0, %0, other; }"
        : "+r"(pair)
        : "r"(distance));
  }
  return pair;
}

INLINE uint4 chunk_to_tf32(const float4 p) {
  return (uint4)(round_to_tf32(p.x), round_to_tf32(p.y), round_to_tf32(p.z), round_to_tf32(p.w));
}

INLINE void clear(Totals totals, Sums sums) {
  FOR_SUMS(slab, i) {
    sums[slab][i] = 0.0f;
    totals[slab][i] = 0;
  }
}

INLINE void multiply_step(Sums sums, const Fragments fragments, const uint weights) {
  const uint pair = 2 * MATRIX_BYTES;
  begin_products(sums);
#if OPERANDS == OPERANDS_SPLIT_FP16
  // The small products come first, while the sums are too small for truncation to matter.
  UNROLL for (int k = 0; k < 4; k++) {
    add_products(sums, fragments[k], weights + (k ^ 2) * pair, PARTIAL_SUMS && k == 0);
  }
  UNROLL for (int k = 0; k < 2; k++) {
    add_products(sums, fragments[k], weights + k * pair, false);
  }
#else
  UNROLL for (int k = 0; k < 4; k++) {
    add_products(sums, fragments[k], weights + k * pair, PARTIAL_SUMS && k == 0);
  }
#endif
  commit_products();
}

INLINE void add_to_totals(Totals totals, const Sums sums, const Factors factors) {
#if OPERANDS == OPERANDS_SPLIT_FP16
  FOR_SUMS(slab, i) { totals[slab][i] += factors[slab][i / 2 % 2] * sums[slab][i]; }
#elif PARTIAL_SUMS
  FOR_SUMS(slab, i) { totals[slab][i] += (total_t)sums[slab][i]; }
#endif
}

INLINE void complete_totals(Totals totals, const Sums sums, __global const char *weights) {
#if OPERANDS == OPERANDS_SPLIT_FP16
  const float weight_factor = scale_for(*(__global const uint *)weights).y;
  FOR_SUMS(slab, i) { totals[slab][i] *= weight_factor; }
#elif !PARTIAL_SUMS
  FOR_SUMS(slab, i) { totals[slab][i] = sums[slab][i]; }
#endif
}
