// Tensor-core steps for sm_80 and later: each warp multiplies on its own with mma.sync.

#if OPERANDS == OPERANDS_TF32
#define MMA "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
#else
#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
#endif

INLINE void skip_first_build(void) {}

INLINE void open_weight_stages(const uint barriers) {}

INLINE void request_weights(const uint to, __global const char *from, const uint barrier) {
  UNROLL for (int i = 0; i < WEIGHT_STAGE_BYTES / (ITEMS * CHUNK_BYTES); i++) {
    const int offset = (i * ITEMS + get_local_id(0)) * CHUNK_BYTES;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to + offset),
                 "l"((ulong)(from + offset)));
  }
}

// The weights were copied in the same group as the input, which has been awaited.
INLINE void await_weights(const uint barrier, const uint parity) {}

INLINE void begin_products(Sums sums) {}

INLINE void mma(float *d, const uint4 a, const uint b0, const uint b1) {
  asm volatile(MMA " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}

// Multiplies the warp's fragments by the two chunks of weights that start at `weights`.
INLINE void add_products(Sums sums, const uint4 fragments[SLABS], const uint weights,
                         const bool restart) {
  const int lane = get_local_id(0) % 32;
  UNROLL for (int n = 0; n < TILE_N / 8; n += 2) {
    const uint4 b = load_matrices(weights + (n + lane / 16) * BLOCK_BYTES + lane % 16 * 16);
    UNROLL for (int slab = 0; slab < SLABS; slab++) {
      float *d = sums[slab] + n * 4;
      UNROLL for (int i = 0; i < 8; i++) { d[i] = restart ? 0.0f : d[i]; }
      mma(d, fragments[slab], b.x, b.y);
      mma(d + 4, fragments[slab], b.z, b.w);
    }
  }
}

INLINE void commit_products(void) {}

INLINE void await_products(Sums sums) {}

INLINE void await_all_but_last_products(void) {}
