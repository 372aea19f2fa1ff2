// The matrix core for NVIDIA tensor cores.
//
// Asynchronous copies keep STAGES - 1 steps of both operands in flight to local memory. Each warp
// reads its rows into registers, where fp32 is rounded or split.
//
// COPY_BYTES    16, or 8 where a whole pixel is no larger

#include "matrix/steps.cl"

#define INPUT_STAGE_BYTES (TILE_M * STEP_BYTES)
#define STAGE_BYTES (INPUT_STAGE_BYTES + WEIGHT_STAGE_BYTES)

#define COPIES_PER_ROW (STEP_BYTES / COPY_BYTES)
#define ROWS_PER_COPY (ITEMS / COPIES_PER_ROW)
#define COPIES (TILE_M / ROWS_PER_COPY)

// Neighbouring taps read the same pixels, so gathered input passes through the L1 cache.
#if GATHER || COPY_BYTES < 16
#define COPY_INPUT "cp.async.ca.shared.global"
#else
#define COPY_INPUT "cp.async.cg.shared.global"
#endif

typedef struct {
  Window windows[COPIES];
  Cursor cursor, stride;
  __global const input_t *input;
  __global const char *weights;
  int pixel_bytes, steps_left;
} Loader;

INLINE void request_step(const Gather *g, Loader *loader, const uint stage, const uint barrier) {
  if (loader->steps_left-- > 0) {
    request_weights(stage + INPUT_STAGE_BYTES, loader->weights, barrier);
    loader->weights += WEIGHT_STAGE_BYTES;

    int pixels[COPIES];
    UNROLL for (int i = 0; i < COPIES; i++) {
      pixels[i] = pixel_under(g, &loader->windows[i], &loader->cursor);
    }
    const uint item = get_local_id(0);
    const uint to = stage + swizzled(item / COPIES_PER_ROW, item % COPIES_PER_ROW * COPY_BYTES);
    __global const input_t *from = loader->input + loader->cursor.channel;
    UNROLL for (int i = 0; i < COPIES; i++) {
      // A source size of zero reads nothing and fills the copy with zeros.
      asm volatile(COPY_INPUT " [%0], [%1], %2, %3;" ::"r"(to + i * ROWS_PER_COPY * STEP_BYTES),
                   "l"((ulong)offset_by(from, max(pixels[i], 0), loader->pixel_bytes)),
                   "n"(COPY_BYTES), "r"(pixels[i] < 0 ? 0 : COPY_BYTES));
    }
    advance(g, &loader->cursor, &loader->stride);
  }
  asm volatile("cp.async.commit_group;" ::: "memory");
}

INLINE void load_fragments(Fragments fragments, Factors factors, const uint stage) {
  const uint lane = get_local_id(0) % 32, warp = get_local_id(0) / 32;
  UNROLL for (int slab = 0; slab < SLABS; slab++) {
    const uint row = (warp * SLABS + slab) * 16 + lane % 16;
    uint4 raw[4];
    UNROLL for (int k = 0; k < 4; k++) {
      raw[k] = load_matrices(stage + swizzled(row, (2 * k + lane / 16) * CHUNK_BYTES));
    }
#if OPERANDS == OPERANDS_SPLIT_FP16
    float2 largest = 0.0f;
    UNROLL for (int k = 0; k < 4; k++) {
      largest = fmax(largest, fmax(fabs(as_float4(raw[k]).xy), fabs(as_float4(raw[k]).zw)));
    }
    const uint both =
        largest_in_quad(as_uint(largest.x) >> 16 | (as_uint(largest.y) & 0xFFFF0000u));
    const float2 upper = scale_for(both << 16), lower = scale_for(both);
    factors[slab][0] = upper.y;
    factors[slab][1] = lower.y;
    UNROLL for (int k = 0; k < 2; k++) {
      const float4 p = as_float4(raw[2 * k]), q = as_float4(raw[2 * k + 1]);
      const uint8 parts = (uint8)(split_pair(upper.x * p.xz), split_pair(lower.x * p.yw),
                                  split_pair(upper.x * q.xz), split_pair(lower.x * q.yw));
      fragments[k][slab] = parts.even;
      fragments[k + 2][slab] = parts.odd;
    }
#elif OPERANDS == OPERANDS_TF32
    UNROLL for (int k = 0; k < 4; k++) { fragments[k][slab] = chunk_to_tf32(as_float4(raw[k])); }
#else
    UNROLL for (int k = 0; k < 4; k++) { fragments[k][slab] = raw[k]; }
#endif
  }
}

__kernel WORK_GROUP(ITEMS) void multiply(PRODUCT_PARAMETERS) {
  __local char memory[STAGES * (STAGE_BYTES + HOPPER * 8)] __attribute__((aligned(128)));
  skip_first_build();
  const uint stages = (uint)(ulong)memory, barriers = stages + STAGES * STAGE_BYTES;

  const Gather gather = GATHER_FROM_PARAMETERS;
  const uint item = get_local_id(0);
  const Place place = place_of(weights, rows, columns, panels, steps);

  Loader loader;
  UNROLL for (int i = 0; i < COPIES; i++) {
    const int row = place.first_row + item / COPIES_PER_ROW + i * ROWS_PER_COPY;
    loader.windows[i] = window_of(&gather, min(row, rows - 1));
  }
  loader.cursor = cursor_at(&gather, item % COPIES_PER_ROW * (COPY_BYTES / sizeof(input_t)));
  loader.stride = cursor_at(&gather, STEP_BYTES / sizeof(input_t));
  loader.input = START_OF(input, input_t) + place.set * depth;
  loader.weights = place.panel;
  loader.pixel_bytes = input_pitch * sizeof(input_t);
  loader.steps_left = steps;

  open_weight_stages(barriers);
  UNROLL for (int stage = 0; stage < STAGES - 1; stage++) {
    request_step(&gather, &loader, stages + stage * STAGE_BYTES, barriers + stage * 8);
  }

  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  request_residual(&epilogue, &place);

  Sums sums;
  Totals totals;
  clear(totals, sums);
  Turn turn = FIRST_TURN;
  KEEP_ROLLED for (int step = 0; step < steps; step++) {
    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
    barrier(CLK_LOCAL_MEM_FENCE); // This step has arrived, and all warps are done with the last.

    Fragments fragments;
    Factors factors;
    const uint stage = stages + turn.current * STAGE_BYTES;
    load_fragments(fragments, factors, stage);
    await_weights(barriers + turn.current * 8, turn.parity);
    multiply_step(sums, fragments, stage + INPUT_STAGE_BYTES);
    request_step(&gather, &loader, stages + turn.free * STAGE_BYTES, barriers + turn.free * 8);
    await_products(sums);
    add_to_totals(totals, sums, factors);
    next_turn(&turn);
  }
  complete_totals(totals, sums, weights);
  store_tile(&epilogue, totals, &place);
}
