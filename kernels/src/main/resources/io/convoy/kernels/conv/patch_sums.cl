// Depthwise convolution of a patch of output pixels on a GPU, for one small kernel and stride. Each
// input pixel of the patch is loaded only once. Weights are [tap][depth] in fp32.
//
// The including file defines `Patch`, and `patch_input` for wherever the input lies.
//
// PATCH_HEIGHT, PATCH_WIDTH    output pixels in a patch

#define SPAN_HEIGHT LINES_UNDER(PATCH_HEIGHT)
#define SPAN_WIDTH COLUMNS_UNDER(PATCH_WIDTH)

INLINE void convolve_patch(const Patch *p, __global const float *restrict weights, const int depth,
                           const Epilogue *e, const int channel) {
  floatv taps[KERNEL_HEIGHT * KERNEL_WIDTH];
  UNROLL for (int t = 0; t < KERNEL_HEIGHT * KERNEL_WIDTH; t++) {
    taps[t] = load_floats(weights + t * depth + channel);
  }
  const totalv bias = bias_at(e, channel);
  floatv sums[PATCH_HEIGHT][PATCH_WIDTH];
  UNROLL for (int i = 0; i < PATCH_HEIGHT; i++) {
    UNROLL for (int j = 0; j < PATCH_WIDTH; j++) { sums[i][j] = start_of_sum(bias); }
  }

  UNROLL for (int y = 0; y < SPAN_HEIGHT; y++) {
    UNROLL for (int x = 0; x < SPAN_WIDTH; x++) {
      const floatv value = patch_input(p, y, x, channel);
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

  UNROLL for (int i = 0; i < PATCH_HEIGHT; i++) {
    UNROLL for (int j = 0; j < PATCH_WIDTH; j++) {
      if (i < p->lines && j < p->columns) {
        finish(e, end_of_sum(sums[i][j], bias), p->first_pixel + i * p->output_width + j, channel);
      }
    }
  }
}
