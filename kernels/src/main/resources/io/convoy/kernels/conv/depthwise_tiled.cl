// Depthwise convolution in patches. A work-item computes LANES channels of one, or all of them.
//
// ITEMS    work-group size

#include "common/epilogue.cl"

#include "conv/depthwise_patch.cl"

__kernel WORK_GROUP(ITEMS) void depthwise(REGION(input), const int input_pitch, SWEEP_PARAMETERS,
                                          EPILOGUE_PARAMETERS) {
  const Sweep sweep = SWEEP_FROM_PARAMETERS;
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const uint vectors = ON_CPU ? 1 : filters / LANES;
  const uint across = (result_width + PATCH_WIDTH - 1) / PATCH_WIDTH;
  const uint down = (result_height + PATCH_HEIGHT - 1) / PATCH_HEIGHT;
  const uint id = get_global_id(0), number = id / vectors, band = number / across;
  const int image = band / down;
  if (image >= images) { return; }

  const Patch patch = patch_at(&sweep, START_OF(input, input_t), input_pitch, image,
                               band % down * PATCH_HEIGHT, number % across * PATCH_WIDTH);
#if ON_CPU
  convolve_channels(&patch, taps, filters, &epilogue, 0, filters);
#else
  convolve_patch(&patch, taps, filters, &epilogue, id % vectors * LANES, false);
#endif
}
