// Depthwise convolution on a GPU. A work-item computes LANES channels of a patch.
//
// ITEMS    work-group size

#include "common/epilogue.cl"

#include "conv/sweep.cl"

typedef struct {
  // The input pixel at `top` and `left`, which may be in the padding.
  __global const input_t *corner;
  int pitch, height, width, top, left;
  int first_pixel, output_width, lines, columns; // Of the output; the last two may overhang.
} Patch;

INLINE Patch patch_at(const Sweep *s, __global const input_t *input, const int pitch,
                      const Corner first) {
  const int top = first.y * STRIDE_Y - s->pad_top, left = first.x * STRIDE_X - s->pad_left;
  const long corner = ((long)first.image * s->height + top) * s->width + left;
  const Patch patch = {input + corner * pitch,
                       pitch,
                       s->height,
                       s->width,
                       top,
                       left,
                       (first.image * s->output_height + first.y) * s->output_width + first.x,
                       s->output_width,
                       s->output_height - first.y,
                       s->output_width - first.x};
  return patch;
}

INLINE floatv patch_input(const Patch *p, const int y, const int x, const int channel) {
  const bool inside = (uint)(p->top + y) < (uint)p->height & (uint)(p->left + x) < (uint)p->width;
  return load_input_if(inside,
                       (__global const input_t *)offset_by(p->corner + channel, y * p->width + x,
                                                           p->pitch * sizeof(input_t)));
}

#include "conv/patch_sums.cl"

__kernel WORK_GROUP(ITEMS) void depthwise(REGION(input), const int input_pitch, SWEEP_PARAMETERS,
                                          EPILOGUE_PARAMETERS) {
  const Sweep sweep = SWEEP_FROM_PARAMETERS;
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const uint id = get_global_id(0), vectors = filters / LANES;
  const Corner first = corner_of_patch(&sweep, id / vectors);
  if (first.image >= images) { return; }

  const Patch patch = patch_at(&sweep, START_OF(input, input_t), input_pitch, first);
  convolve_patch(&patch, taps, filters, &epilogue, id % vectors * LANES);
}
