// Patches of a depthwise convolution whose input is a tensor in global memory.

#include "conv/sweep.cl"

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

INLINE floatv patch_input(const Patch *p, const int y, const int x, const int channel,
                          const bool whole) {
  const bool inside =
      whole | ((uint)(p->top + y) < (uint)p->height & (uint)(p->left + x) < (uint)p->width);
  return load_input_if(inside,
                       (__global const input_t *)offset_by(p->corner + channel, y * p->width + x,
                                                           p->pitch * sizeof(input_t)));
}

#include "conv/patch_sums.cl"

// Whether it reaches no edge, and the kernel can afford a second copy of its sums for that case.
INLINE bool skips_checks(const Patch *p) {
  return CHEAP_EPILOGUE && min(p->top, p->left) >= 0 && p->top + SPAN_HEIGHT <= p->height &&
         p->left + SPAN_WIDTH <= p->width && p->lines >= PATCH_HEIGHT && p->columns >= PATCH_WIDTH;
}

INLINE void convolve_channels(const Patch *p, __global const float *restrict weights,
                              const int depth, const Epilogue *e, int channel, const int end) {
  if (skips_checks(p)) {
    const Epilogue unpadded = without_padding(e);
    KEEP_ROLLED for (; channel + LANES <= min(end, e->channels); channel += LANES) {
      convolve_patch(p, weights, depth, &unpadded, channel, true);
    }
  }
  KEEP_ROLLED for (; channel < end; channel += LANES) {
    convolve_patch(p, weights, depth, e, channel, false);
  }
}
