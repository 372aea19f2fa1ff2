// The matrix core for sm_90, where the window is centred on each pixel of the input.
//
// Rows of a tile are then adjacent input pixels, and its taps read only those and a halo on either
// side. So a slice of their channels is fetched, and rounded or split, once for all taps, where
// tensor_cores.cl would do so for each. Only the weights stream through STAGES stages.
//
// PIXEL_CAPACITY    the pixels that fit in local memory, a multiple of 8. With room for two slices,
//                   the next is fetched ahead

#include "matrix/steps.cl"

#define SLICE_CHANNELS (STEP_BYTES / sizeof(input_t))

typedef struct {
  __global const char *panel;
  uint stages, barriers;
  int step, steps, slices, steps_left;
} WeightStream;

// The weights were packed tap by tap, and are used slice by slice.
INLINE void request_next_weights(WeightStream *stream, const uint stage) {
  if (stream->steps_left-- > 0) {
    request_weights(stream->stages + stage * WEIGHT_STAGE_BYTES,
                    offset_by(stream->panel, stream->step, WEIGHT_STAGE_BYTES),
                    stream->barriers + stage * 8);
    stream->step += stream->slices;
    stream->step -= stream->step >= stream->steps ? stream->steps - 1 : 0;
  }
}

// Pixels beyond the ends of the batch lie under no tap, so any value serves.
INLINE void request_slice(const uint to, __global const input_t *from, const int pitch,
                          const int first, const int count, const int rows) {
  const uint item = get_local_id(0), byte = item % CHUNKS * CHUNK_BYTES;
  uint address = to + swizzled(item / CHUNKS, byte);
  KEEP_ROLLED for (int i = item / CHUNKS; i < count; i += ITEMS / CHUNKS) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address),
                 "l"((ulong)offset_by((__global const char *)from + byte,
                                      clamp(first + i, 0, rows - 1), pitch * sizeof(input_t)))
                 : "memory");
    address += ITEMS * CHUNK_BYTES;
  }
}

// Turns fp32 pixels into operands where they lie. Four work-items share a pixel.
INLINE void convert_slice(__local char *pixels, __local float *factors, const int count) {
  const uint item = get_local_id(0), quarter = item % 4;
  KEEP_ROLLED for (int row = item / 4; row < count; row += ITEMS / 4) {
#define CHUNK(index) (*(__local uint4 *)(pixels + swizzled(row, (index) * CHUNK_BYTES)))
    const float4 p = as_float4(CHUNK(2 * quarter)), q = as_float4(CHUNK(2 * quarter + 1));
#if OPERANDS == OPERANDS_TF32
    CHUNK(2 * quarter) = chunk_to_tf32(p);
    CHUNK(2 * quarter + 1) = chunk_to_tf32(q);
#else
    const float4 largest = fmax(fabs(p), fabs(q));
    const float own = fmax(fmax(largest.x, largest.y), fmax(largest.z, largest.w));
    // The shuffle also holds back the stores until all four have loaded.
    const float2 scale = scale_for(largest_in_quad(as_uint(own) & 0xFFFF0000u));
    const float8 pairs = scale.x * (float8)(p.x, q.x, p.y, q.y, p.z, q.z, p.w, q.w);
    const uint8 parts = (uint8)(split_pair(pairs.s01), split_pair(pairs.s23), split_pair(pairs.s45),
                                split_pair(pairs.s67));
    CHUNK(quarter) = parts.even;
    CHUNK(quarter + 4) = parts.odd;
    if (quarter == 0) { factors[row] = scale.y; }
#endif
  }
}

INLINE void load_fragment(uint4 fragment[SLABS], const uint addresses[SLABS], const int k) {
  UNROLL for (int slab = 0; slab < SLABS; slab++) {
    fragment[slab] = load_matrices(addresses[slab] ^ k * 2 * CHUNK_BYTES);
  }
}

// Returns once the half step before this one is done, so that the tensor cores never run dry.
INLINE void multiply_half_step(Sums sums, const uint addresses[SLABS], const uint weights,
                               const int first) {
  uint4 fragments[2][SLABS];
  UNROLL for (int k = 0; k < 2; k++) { load_fragment(fragments[k], addresses, first + k); }
  begin_products(sums);
  UNROLL for (int k = 0; k < 2; k++) {
    add_products(sums, fragments[k], weights + (first + k) * 2 * MATRIX_BYTES, false);
  }
  commit_products();
  await_all_but_last_products();
}

__kernel WORK_GROUP(ITEMS) void multiply(PRODUCT_PARAMETERS) {
  __local uint memory[(STAGES * (WEIGHT_STAGE_BYTES + 8) + (1 + PIXEL_CAPACITY) * STEP_BYTES) / 4]
      __attribute__((aligned(128)));
  __local float pixel_factors[PIXEL_CAPACITY];
  skip_first_build();
  const uint item = get_local_id(0);
  const Place place = place_of(weights, rows, columns, panels, steps);

  // Taps in the padding read this row.
  const uint zeros = (uint)(ulong)memory;
  memory[item % (STEP_BYTES / 4)] = 0;

  WeightStream stream = {.panel = place.panel,
                         .stages = zeros + (1 + PIXEL_CAPACITY) * STEP_BYTES,
                         .steps = steps,
                         .slices = depth / SLICE_CHANNELS,
                         .steps_left = steps};
  stream.barriers = stream.stages + STAGES * WEIGHT_STAGE_BYTES;
  open_weight_stages(stream.barriers);
  UNROLL for (int stage = 0; stage < STAGES - 1; stage++) { request_next_weights(&stream, stage); }

  const int halo = kernel_height / 2 * output_width + kernel_width / 2;
  const int count = (TILE_M + 2 * halo + 7) & ~7; // A warp converts eight pixels together.
  const bool ahead = 2 * count <= PIXEL_CAPACITY;
  const int own_row = item / 32 * SLABS * 16 + item % 16;
  int top[SLABS], left[SLABS];
  UNROLL for (int slab = 0; slab < SLABS; slab++) {
    const uint within = (place.first_row + own_row + slab * 16) % (uint)input_pixels;
    top[slab] = within / (uint)output_width - kernel_height / 2;
    left[slab] = within % (uint)output_width - kernel_width / 2;
  }

  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  request_residual(&epilogue, &place);

  Sums sums;
  Totals totals;
  clear(totals, sums);
  Turn turn = FIRST_TURN;
  KEEP_ROLLED for (int slice = 0; slice < stream.slices; slice++) {
    __global const input_t *from =
        START_OF(input, input_t) + place.set * depth + slice * SLICE_CHANNELS;
    const uint pixels = zeros + (1 + (ahead ? slice % 2 * count : 0)) * STEP_BYTES;
    if (slice == 0 || !ahead) {
      barrier(CLK_LOCAL_MEM_FENCE);
      request_slice(pixels, from, input_pitch, place.first_row - halo, count, rows);
    }
    asm volatile("cp.async.wait_all;" ::: "memory");
    barrier(CLK_LOCAL_MEM_FENCE); // This slice has arrived, and all warps are done with the last.
    if (ahead && slice + 1 < stream.slices) {
      request_slice(zeros + (1 + (slice + 1) % 2 * count) * STEP_BYTES, from + SLICE_CHANNELS,
                    input_pitch, place.first_row - halo, count, rows);
    }
#if !INPUT_HALF
    convert_slice((__local char *)memory + (pixels - zeros), pixel_factors, count);
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

    int ky = 0, kx = 0;
    KEEP_ROLLED while (ky < kernel_height) {
      uint addresses[SLABS];
      UNROLL for (int slab = 0; slab < SLABS; slab++) {
        const uint row = own_row + slab * 16 + ky * output_width + kx;
        const uint offset = swizzled(row, item % 32 / 16 * CHUNK_BYTES);
        const bool inside = (uint)(top[slab] + ky) < (uint)output_height &&
                            (uint)(left[slab] + kx) < (uint)output_width;
        addresses[slab] = inside ? pixels + offset : zeros + offset % STEP_BYTES;
      }
      const uint stage = stream.stages + turn.current * WEIGHT_STAGE_BYTES;
#if PARTIAL_SUMS
      Fragments fragments;
      UNROLL for (int k = 0; k < 4; k++) { load_fragment(fragments[k], addresses, k); }
      await_weights(stream.barriers + turn.current * 8, turn.parity);
      multiply_step(sums, fragments, stage);
#else
      await_weights(stream.barriers + turn.current * 8, turn.parity);
      multiply_half_step(sums, addresses, stage, 0);
#endif
      barrier(CLK_LOCAL_MEM_FENCE); // All warps are done with the last step's weights.
      request_next_weights(&stream, turn.free);
#if PARTIAL_SUMS
      Factors factors;
      const int first = item / 32 * SLABS * 16 + item % 32 / 4 + ky * output_width + kx;
      UNROLL for (int strip = 0; !INPUT_HALF && strip < 2 * SLABS; strip++) {
        factors[strip / 2][strip % 2] = pixel_factors[first + strip * 8];
      }
      await_products(sums);
      add_to_totals(totals, sums, factors);
#else
      multiply_half_step(sums, addresses, stage, 2);
#endif

      next_turn(&turn);
      kx = kx + 1 == kernel_width ? 0 : kx + 1;
      ky += kx == 0;
    }
    await_products(sums);
  }

  complete_totals(totals, sums, weights);
  store_tile(&epilogue, totals, &place);
}
