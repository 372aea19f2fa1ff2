// Depthwise convolution of a strip of output pixels on a CPU, for one small kernel and stride. The
// strip's sums and one line of taps fill the registers. Weights are [tap][depth] in fp32.
//
// PATCH_WIDTH    output pixels in a strip

#include "conv/sweep.cl"

// LANES channels of the strip whose first output pixel is at `y` and `x`.
INLINE void convolve_strip(const Sweep *s, __global const input_t *input, const long pitch,
                           __global const float *restrict weights, const long depth,
                           const Epilogue *e, const int image, const int y, const int x,
                           const int channel) {
  const totalv bias = bias_at(e, channel);
  floatv sums[PATCH_WIDTH];
  UNROLL for (int j = 0; j < PATCH_WIDTH; j++) { sums[j] = start_of_sum(bias); }

  const int top = y * STRIDE_Y - s->pad_top, left = x * STRIDE_X - s->pad_left;
  __global const input_t *corner =
      input + (((long)image * s->height + top) * s->width + left) * pitch + channel;
  KEEP_ROLLED for (long ky = 0; ky < KERNEL_HEIGHT; ky++) {
    if ((ulong)(top + ky * DILATION_Y) >= (ulong)s->height) { continue; }
    floatv taps[KERNEL_WIDTH];
    UNROLL for (int kx = 0; kx < KERNEL_WIDTH; kx++) {
      taps[kx] = load_floats(weights + channel + (ky * KERNEL_WIDTH + kx) * depth);
    }
    UNROLL for (int column = 0; column < COLUMNS_UNDER(PATCH_WIDTH); column++) {
      // The branch runs beside the products, so strips that reach no edge need no copy without it.
      if ((uint)(left + column) < (uint)s->width) {
        const floatv value = load_input(corner + (ky * DILATION_Y * s->width + column) * pitch);
        UNROLL for (int j = 0; j < PATCH_WIDTH; j++) {
          const int reach = column - j * STRIDE_X, kx = reach / DILATION_X;
          if (reach >= 0 && reach % DILATION_X == 0 && kx < KERNEL_WIDTH) {
            sums[j] += value * taps[kx];
          }
        }
      }
    }
  }

  const int first_pixel = (image * s->output_height + y) * s->output_width + x;
  UNROLL for (int j = 0; j < PATCH_WIDTH; j++) {
    if (x + j < s->output_width) { finish(e, end_of_sum(sums[j], bias), first_pixel + j, channel); }
  }
}
