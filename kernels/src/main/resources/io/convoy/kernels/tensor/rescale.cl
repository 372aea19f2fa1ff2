// Copies a tensor into another storage type, scaling it on the way. Quantised tensors hold
// q - zero_point, so neither direction needs the zero point, and padding lanes stay zero.
//
// QUANTIZE    divide by the scale, round and clamp; otherwise multiply by it

#include "common/vectors.cl"

__kernel WORK_GROUP(64) void rescale(REGION(input), REGION(output), const int vectors,
                                     const float scale, const float low, const float high) {
  const long id = get_global_id(0);
  if (id >= vectors) { return; }
  const floatv value = load_input(START_OF(input, input_t) + id * LANES);
#if QUANTIZE
  const floatv level = rint(value / scale);
  const floatv result = select(clamp(level, low, high), (floatv)0.0f, isnan(level));
#else
  const floatv result = value * scale;
#endif
  store_output(result, START_OF(output, output_t) + id * LANES);
}
