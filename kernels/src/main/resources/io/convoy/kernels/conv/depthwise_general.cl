// Depthwise convolution of any size, stride, dilation and depth multiplier, also transposed. A
// work-item computes LANES channels of one output pixel. Weights are [tap][depth] in fp32.
//
// MULTIPLIED    several filters read each input channel

#include "common/epilogue.cl"
#include "matrix/gather.cl"

__kernel WORK_GROUP(USUAL_ITEMS) void depthwise(GATHER_PARAMETERS,
                                                __global const float *restrict weights,
                                                const int rows, const int multiplier,
                                                EPILOGUE_PARAMETERS) {
  const Gather gather = GATHER_FROM_PARAMETERS;
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const uint id = get_global_id(0), vectors = depth / LANES;
  const int row = id / vectors, channel = id % vectors * LANES;
  if (row >= rows) { return; }
#if MULTIPLIED
  int sources[LANES];
  vstorev(min(channel + LANE_INDICES, (intv)(output_channels - 1)) / multiplier, 0, sources);
#endif
  const Window window = window_of(&gather, row);
  totalv total = bias_at(&epilogue, channel);
  weights += channel;
  for (int ky = 0; ky < kernel_height; ky++) {
    for (int kx = 0; kx < kernel_width; kx++, weights += depth) {
      const long pixel = pixel_at(&gather, &window, ky, kx);
      if (pixel < 0) { continue; }
      __global const input_t *from = START_OF(input, input_t) + pixel * input_pitch;
#if MULTIPLIED
      float lanes[LANES];
      UNROLL for (int i = 0; i < LANES; i++) { lanes[i] = load_input_lane(from + sources[i]); }
      const floatv value = vloadv(0, lanes);
#else
      const floatv value = load_input(from + channel);
#endif
      total += to_totalv(value * load_floats(weights));
    }
  }
  finish(&epilogue, total, row, channel);
}
