// Depthwise convolution on a CPU. A work-item computes every channel of a patch, strip by strip.
//
// ITEMS           work-group size
// PATCH_HEIGHT    strips in a patch

#include "common/epilogue.cl"

#include "common/prefetch.cl"
#include "conv/strip_sums.cl"

// The hardware does not foresee a walk across pixels. So each vector of channels asks, in the order
// of memory, for its share of what the strip after next will be the first to touch.
INLINE void request_ahead(const Sweep *s, __global const float *input, const long pitch,
                          const Epilogue *e, const long image, const int y, const int x,
                          const int channel) {
  const int ahead = x + 2 * PATCH_WIDTH, columns = PATCH_WIDTH * STRIDE_X;
  UNROLL for (int ky = LINES_UNDER(0); ky < LINES_UNDER(1); ky++) {
    const long line = image * s->height + y * STRIDE_Y - s->pad_top + ky;
    const long pixel = line * s->width + ahead * STRIDE_X - s->pad_left + COLUMNS_UNDER(0);
    request_lines(input + pixel * pitch + channel * columns, columns * LANES);
  }
  const long pixel = (image * s->output_height + y) * s->output_width + ahead;
  request_lines(e->output + pixel * e->pitch + channel * PATCH_WIDTH, PATCH_WIDTH * LANES);
}

__kernel WORK_GROUP(ITEMS) void depthwise(REGION(input), const int input_pitch, SWEEP_PARAMETERS,
                                          EPILOGUE_PARAMETERS) {
  const Sweep sweep = SWEEP_FROM_PARAMETERS;
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const Corner first = corner_of_patch(&sweep, get_global_id(0));
  if (first.image >= images) { return; }

  KEEP_ROLLED for (int y = first.y; y < min(first.y + PATCH_HEIGHT, result_height); y++) {
    KEEP_ROLLED for (int channel = 0; channel < filters; channel += LANES) {
      request_ahead(&sweep, START_OF(input, input_t), input_pitch, &epilogue, first.image, y,
                    first.x, channel);
      convolve_strip(&sweep, START_OF(input, input_t), input_pitch, taps, filters, &epilogue,
                     first.image, y, first.x, channel);
    }
  }
}
