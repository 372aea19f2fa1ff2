// Depthwise convolution of stride 1 over so few channels that padding them would waste much of the
// traffic. Tensors are unpadded planes instead, and a vector is LANES pixels of one line. A
// work-item computes PATCH_HEIGHT such vectors, one below another. Weights are [tap][depth] in
// fp32.
//
// KERNEL_HEIGHT, KERNEL_WIDTH, PAD_LEFT, PATCH_HEIGHT, ITEMS
// ALIGNED         the lines of both tensors are whole vectors
// LOOSE_VECTORS   a vector may be read at any float, as on a CPU
#include "common/epilogue.cl"

#define SPAN_WIDTH (LANES + KERNEL_WIDTH - 1)
#define VECTORS_BEFORE ((PAD_LEFT + LANES - 1) / LANES)
#define SKIPPED (ALIGNED ? VECTORS_BEFORE * LANES - PAD_LEFT : 0)
#define SPAN_VECTORS ((SKIPPED + SPAN_WIDTH + LANES - 1) / LANES)

// The vector under each column of the kernel, for outputs from `x` on.
INLINE void load_line(floatv shifted[KERNEL_WIDTH], __global const input_t *line, const bool inside,
                      const int x, const int width) {
  const int left = x - PAD_LEFT - SKIPPED;
#if LOOSE_VECTORS
  if (inside && left >= 0 && left + SPAN_WIDTH <= width) {
    UNROLL for (int kx = 0; kx < KERNEL_WIDTH; kx++) { shifted[kx] = vloadv(0, line + left + kx); }
    return;
  }
#endif
  float span[SPAN_VECTORS * LANES];
#if ALIGNED
  UNROLL for (int i = 0; i < SPAN_VECTORS * LANES; i += LANES) {
    vstorev(load_input_if(inside & (uint)(left + i) < (uint)width, line + left + i), 0, span + i);
  }
#else
  UNROLL for (int i = 0; i < SPAN_WIDTH; i++) {
    span[i] = inside & (uint)(left + i) < (uint)width ? load_input_lane(line + left + i) : 0.0f;
  }
#endif
  UNROLL for (int kx = 0; kx < KERNEL_WIDTH; kx++) { shifted[kx] = vloadv(0, span + SKIPPED + kx); }
}

INLINE void store_line(const floatv value, __global output_t *to, const int room) {
#if ALIGNED
  store_output(value, to);
#else
#if LOOSE_VECTORS
  if (room >= LANES) {
    vstorev(value, 0, to);
    return;
  }
#endif
  float lanes[LANES];
  vstorev(value, 0, lanes);
  UNROLL for (int i = 0; i < LANES; i++) {
    if (i < room) { store_output_lane(lanes[i], to + i); }
  }
#endif
}

__kernel WORK_GROUP(ITEMS) void depthwise(REGION(input), const int input_size,
                                          const int input_height, const int input_width,
                                          const int output_size, const int output_height,
                                          const int output_width, const int pad_top,
                                          const int depth, __global const float *restrict weights,
                                          EPILOGUE_PARAMETERS) {
  const uint across = (output_width + LANES - 1) / LANES, id = get_global_id(0);
  const int top = id / across * PATCH_HEIGHT, x = id % across * LANES;
  const int channel = get_group_id(1);
  const long image = get_group_id(2);
  if (top >= output_height) { return; }

  __global const input_t *from =
      START_OF(input, input_t) + image * input_size + channel * input_height * input_width;
  __global output_t *to = START_OF(output, output_t) + image * output_size +
                          (channel * output_height + top) * output_width + x;
  float taps[KERNEL_HEIGHT * KERNEL_WIDTH];
  UNROLL for (int t = 0; t < KERNEL_HEIGHT * KERNEL_WIDTH; t++) {
    taps[t] = weights[t * depth + channel];
  }
  const float offset = bias[channel];

  // An output line is stored as soon as its last input has been added, which frees its registers.
  floatv sums[PATCH_HEIGHT];
  UNROLL for (int step = 0; step < PATCH_HEIGHT + KERNEL_HEIGHT - 1; step++) {
    const int y = top - pad_top + step;
    floatv shifted[KERNEL_WIDTH];
    load_line(shifted, from + (long)y * input_width, (uint)y < (uint)input_height, x, input_width);
    UNROLL for (int ky = 0; ky < KERNEL_HEIGHT; ky++) {
      const int i = step - ky;
      if (i < 0 || i >= PATCH_HEIGHT) { continue; }
      if (ky == 0) { sums[i] = offset; }
      UNROLL for (int kx = 0; kx < KERNEL_WIDTH; kx++) {
        sums[i] += shifted[kx] * taps[ky * KERNEL_WIDTH + kx];
      }
      if (ky == KERNEL_HEIGHT - 1 && top + i < output_height) {
        store_line(ACTIVATION(sums[i], activation_a, activation_b), to + i * output_width,
                   output_width - x);
      }
    }
  }
}
