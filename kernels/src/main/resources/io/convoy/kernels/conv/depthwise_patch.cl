// Depthwise convolution of a patch of output pixels, for one small kernel and stride. Each input
// pixel of the patch is loaded only once. Weights are [tap][depth] in fp32.
//
// KERNEL_HEIGHT, KERNEL_WIDTH, STRIDE_Y, STRIDE_X
// PATCH_HEIGHT, PATCH_WIDTH    output pixels in a patch

#define SWEEP_PARAMETERS \
  const int sweep_height, const int sweep_width, const int result_height, const int result_width, \
      const int pad_top, const int pad_left, const int filters, \
      __global const float *restrict taps, const int images

typedef struct {
  int height, width, output_height, output_width, pad_top, pad_left;
} Sweep;

#define SWEEP_FROM_PARAMETERS \
  {sweep_height, sweep_width, result_height, result_width, pad_top, pad_left}

#define SPAN_HEIGHT ((PATCH_HEIGHT - 1) * STRIDE_Y + KERNEL_HEIGHT)
#define SPAN_WIDTH ((PATCH_WIDTH - 1) * STRIDE_X + KERNEL_WIDTH)

typedef struct {
  __global const input_t
      *corner; // The input pixel at `top` and `left`, which may be in the padding.
  int pitch, height, width, top, left;
  int first_pixel, output_width, lines, columns; // Of the output; the last two may overhang.
} Patch;

// The patch whose first output pixel is at `y` and `x`.
INLINE Patch patch_at(const Sweep *s, __global const input_t *input, const int pitch,
                      const int image, const int y, const int x) {
  const int top = y * STRIDE_Y - s->pad_top, left = x * STRIDE_X - s->pad_left;
  const long corner = ((long)image * s->height + top) * s->width + left;
  const Patch patch = {input + corner * pitch,
                       pitch,
                       s->height,
                       s->width,
                       top,
                       left,
                       (image * s->output_height + y) * s->output_width + x,
                       s->output_width,
                       s->output_height - y,
                       s->output_width - x};
  return patch;
}

// `whole` is a constant, true if neither the patch nor its input reaches an edge.
INLINE void convolve_patch(const Patch *p, __global const float *restrict weights, const int depth,
                           const Epilogue *e, const int channel, const bool whole) {
  floatv taps[KERNEL_HEIGHT * KERNEL_WIDTH];
  UNROLL for (int t = 0; t < KERNEL_HEIGHT * KERNEL_WIDTH && !ON_CPU; t++) {
    taps[t] = load_floats(weights + t * depth + channel);
  }
  floatv sums[PATCH_HEIGHT][PATCH_WIDTH];
  UNROLL for (int i = 0; i < PATCH_HEIGHT; i++) {
    UNROLL for (int j = 0; j < PATCH_WIDTH; j++) { sums[i][j] = -0.0f; }
  }

  UNROLL for (int y = 0; y < SPAN_HEIGHT; y++) {
    // A CPU has registers for only the taps that are in use.
    UNROLL for (int t = y * KERNEL_WIDTH; t < (y + 1) * KERNEL_WIDTH; t++) {
      if (ON_CPU && y < KERNEL_HEIGHT) { taps[t] = load_floats(weights + t * depth + channel); }
    }
    UNROLL for (int x = 0; x < SPAN_WIDTH; x++) {
      const bool inside =
          whole | ((uint)(p->top + y) < (uint)p->height & (uint)(p->left + x) < (uint)p->width);
      const floatv value = load_input_if(
          inside, (__global const input_t *)offset_by(p->corner + channel, y * p->width + x,
                                                      p->pitch * sizeof(input_t)));
      UNROLL for (int i = 0; i < PATCH_HEIGHT; i++) {
        UNROLL for (int j = 0; j < PATCH_WIDTH; j++) {
          const int ky = y - i * STRIDE_Y, kx = x - j * STRIDE_X;
          if (ky >= 0 && ky < KERNEL_HEIGHT && kx >= 0 && kx < KERNEL_WIDTH) {
            sums[i][j] += value * taps[ky * KERNEL_WIDTH + kx];
          }
        }
      }
    }
  }

  const totalv offset = bias_at(e, channel);
  UNROLL for (int i = 0; i < PATCH_HEIGHT; i++) {
    UNROLL for (int j = 0; j < PATCH_WIDTH; j++) {
      if (whole || (i < p->lines && j < p->columns)) {
        finish(e, to_totalv(sums[i][j]) + offset, p->first_pixel + i * p->output_width + j,
               channel);
      }
    }
  }
}

INLINE void convolve_channels(const Patch *p, __global const float *restrict weights,
                              const int depth, const Epilogue *e, int channel, const int end) {
  if (CHEAP_EPILOGUE && min(p->top, p->left) >= 0 && p->top + SPAN_HEIGHT <= p->height &&
      p->left + SPAN_WIDTH <= p->width && p->lines >= PATCH_HEIGHT && p->columns >= PATCH_WIDTH) {
    Epilogue unpadded = *e;
    unpadded.channels = INT_MAX;
    KEEP_ROLLED for (; channel + LANES <= min(end, e->channels); channel += LANES) {
      convolve_patch(p, weights, depth, &unpadded, channel, true);
    }
  }
  KEEP_ROLLED for (; channel < end; channel += LANES) {
    convolve_patch(p, weights, depth, e, channel, false);
  }
}
