// Depthwise convolution on a CPU. A work-item computes every channel of a patch, strip by strip.
//
// ITEMS           work-group size
// PATCH_HEIGHT    strips in a patch

#include "common/epilogue.cl"

#include "conv/strip_sums.cl"

__kernel WORK_GROUP(ITEMS) void depthwise(REGION(input), const int input_pitch, SWEEP_PARAMETERS,
                                          EPILOGUE_PARAMETERS) {
  const Sweep sweep = SWEEP_FROM_PARAMETERS;
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const Corner first = corner_of_patch(&sweep, get_global_id(0));
  if (first.image >= images) { return; }

  KEEP_ROLLED for (int y = first.y; y < min(first.y + PATCH_HEIGHT, result_height); y++) {
    KEEP_ROLLED for (int channel = 0; channel < filters; channel += LANES) {
      convolve_strip(&sweep, START_OF(input, input_t), input_pitch, taps, filters, &epilogue,
                     first.image, y, first.x, channel);
    }
  }
}
