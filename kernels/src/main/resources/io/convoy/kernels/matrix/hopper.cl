// Tensor-core steps for sm_90: four warps multiply together, asynchronously, with wgmma, and the
// copy engine fetches the weights.
//
// No build option selects the sm_90a target that wgmma needs. So these instructions compile as PTX
// comments, and the host removes the marker and sets the target (see KernelSource).

#define SM90A "//sm90a "

#if OPERANDS == OPERANDS_TF32
#define WGMMA_TYPES "k8.f32.tf32.tf32 "
#define WGMMA_MODIFIERS ", 1, 1;"
#else
#define WGMMA_TYPES "k16.f32.f16.f16 "
#define WGMMA_MODIFIERS ", 1, 1, 0;"
#endif

#define WGMMA_N (TILE_N < 128 ? TILE_N : 128)

// The build from source is wanted only for its PTX. This leaves its assembler nothing to do.
INLINE void skip_first_build(void) { asm volatile("exit; //before sm90a\n"); }

INLINE void open_weight_stages(const uint barriers) {
  if (get_local_id(0) == 0) {
    UNROLL for (int stage = 0; stage < STAGES; stage++) {
      asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barriers + stage * 8) : "memory");
    }
    asm volatile(SM90A "fence.proxy.async.shared::cta;\n" ::: "memory");
  }
}

INLINE void request_weights(const uint to, __global const char *from, const uint barrier) {
  if (get_local_id(0) == 0) {
    asm volatile(SM90A "mbarrier.arrive.expect_tx.shared.b64 _, [%3], %2;\n" SM90A
                       "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                       "[%0], [%1], %2, [%3];\n" ::"r"(to),
                 "l"((ulong)from), "r"(WEIGHT_STAGE_BYTES), "r"(barrier)
                 : "memory");
  }
}

INLINE void await_weights(const uint barrier, const uint parity) {
  asm volatile("{ .reg .pred arrived;\n" SM90A
               "again: mbarrier.try_wait.parity.shared.b64 arrived, [%0], %1;\n" SM90A
               "@!arrived bra again;\n"
               "}" ::"r"(barrier),
               "r"(parity)
               : "memory");
}

// Stops the compiler from moving work on the sums into the time when wgmma owns them.
INLINE void pin(Sums sums) {
  FOR_SUMS(slab, i) { asm volatile("" : "+f"(sums[slab][i])::"memory"); }
}

INLINE void begin_products(Sums sums) {
  pin(sums);
  asm volatile(SM90A "wgmma.fence.sync.aligned;\n" ::: "memory");
}

#define EIGHT_SUMS(i) \
  "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), "+f"(d[i + 4]), "+f"(d[i + 5]), \
      "+f"(d[i + 6]), "+f"(d[i + 7])

INLINE void wgmma(float *d, const uint4 a, const ulong descriptor, const uint restart) {
  // clang-format off
#if WGMMA_N == 32
  asm volatile("{ .reg .pred keep; setp.eq.u32 keep, %21, 0;\n"
               SM90A "wgmma.mma_async.sync.aligned.m64n32" WGMMA_TYPES
               "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15}, "
               "{%16, %17, %18, %19}, %20, keep" WGMMA_MODIFIERS "\n}"
               : EIGHT_SUMS(0), EIGHT_SUMS(8)
               : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(descriptor), "r"(restart));
#elif WGMMA_N == 64
  asm volatile("{ .reg .pred keep; setp.eq.u32 keep, %37, 0;\n"
               SM90A "wgmma.mma_async.sync.aligned.m64n64" WGMMA_TYPES
               "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
               "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, "
               "{%32, %33, %34, %35}, %36, keep" WGMMA_MODIFIERS "\n}"
               : EIGHT_SUMS(0), EIGHT_SUMS(8), EIGHT_SUMS(16), EIGHT_SUMS(24)
               : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(descriptor), "r"(restart));
#else
  asm volatile("{ .reg .pred keep; setp.eq.u32 keep, %69, 0;\n"
               SM90A "wgmma.mma_async.sync.aligned.m64n128" WGMMA_TYPES
               "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
               "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
               "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
               "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "
               "{%64, %65, %66, %67}, %68, keep" WGMMA_MODIFIERS "\n}"
               : EIGHT_SUMS(0), EIGHT_SUMS(8), EIGHT_SUMS(16), EIGHT_SUMS(24), EIGHT_SUMS(32), EIGHT_SUMS(40), EIGHT_SUMS(48), EIGHT_SUMS(56)
               : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(descriptor), "r"(restart));
#endif
  // clang-format on
}

// Multiplies the warp's fragments by the two chunks of weights that start at `weights`.
INLINE void add_products(Sums sums, const uint4 fragments[SLABS], const uint weights,
                         const bool restart) {
  // An unswizzled operand: its address, then the distances between matrices along K and along N.
  const uint start = (weights & 0x3FFFF) >> 4 | (MATRIX_BYTES >> 4) << 16;
  UNROLL for (int slab = 0; slab < SLABS; slab++) {
    UNROLL for (int n = 0; n < TILE_N; n += WGMMA_N) {
      const ulong descriptor =
          as_ulong((uint2)(start + (n / 8 * BLOCK_BYTES >> 4), BLOCK_BYTES >> 4));
      wgmma(sums[slab] + n / 2, fragments[slab], descriptor, restart);
    }
  }
}

INLINE void commit_products(void) {
  asm volatile(SM90A "wgmma.commit_group.sync.aligned;\n" ::: "memory");
}

INLINE void await_products(Sums sums) {
  asm volatile(SM90A "wgmma.wait_group.sync.aligned 0;\n" ::: "memory");
  pin(sums);
}

INLINE void await_all_but_last_products(void) {
  asm volatile(SM90A "wgmma.wait_group.sync.aligned 1;\n" ::: "memory");
}
