// What every convolution does with a finished sum: requantise, activate and store it.
//
// A quantised tensor holds q - zero_point as a float, which is exact even in fp16. Products of such
// values are below 2^16, so up to 256 of them add up exactly in fp32. Quantised convolutions thus
// run the float inner loops, and move partial sums into an int32 total before they could round.
//
// ACTIVATION    a function of activations.cl
// REQUANTIZE    one of the three below
// ONLY_CLIPS    the activation is a clip, and no formula follows
// RAGGED        the output may have padding lanes
// CHEAP_EPILOGUE  it is short enough for a kernel to hold many copies of it
// FORMULA       optional: see formula.cl. x0 is the activated sum and x1 the residual
// RESIDUAL      the formula reads a second tensor, which is stored like the output

#include "common/vectors.cl"

#include "common/activations.cl"

#ifdef FORMULA
#include "common/formula.cl"
#endif

#define REQUANTIZE_NONE 0
#define REQUANTIZE_FIXED_POINT 1
#define REQUANTIZE_FLOAT 2

#if REQUANTIZE == REQUANTIZE_NONE
typedef float total_t;
typedef floatv totalv;
#define to_totalv(partial) (partial)
#else
typedef int total_t;
typedef intv totalv;
#define to_totalv(partial) to_intv(partial)
#endif

// `bias` may be null. For every LANES channels, `scaling` holds their multipliers, then their right
// shifts; for a float output it holds the formula's constants instead.
#define EPILOGUE_PARAMETERS \
  REGION(output), const int output_pitch, const int output_channels, \
      __global const total_t *restrict bias, __global const int *restrict scaling, \
      const float activation_a, const float activation_b, REGION(residual), \
      const int residual_pitch

typedef struct {
  __global output_t *output;
  int pitch, channels;
  __global const total_t *bias;
  __global const int *scaling;
  float a, b;
  __global const output_t *residual;
  int residual_pitch;
} Epilogue;

#define EPILOGUE_FROM_PARAMETERS \
  {START_OF(output, output_t), \
   output_pitch, \
   output_channels, \
   bias, \
   scaling, \
   activation_a, \
   activation_b, \
   START_OF(residual, output_t), \
   residual_pitch}

// For lanes that are known to hold channels: the check for padding then compiles to nothing.
INLINE Epilogue without_padding(const Epilogue *e) {
  Epilogue unpadded = *e;
  unpadded.channels = INT_MAX;
  return unpadded;
}

INLINE totalv bias_at(const Epilogue *e, const int channel) {
  return e->bias ? *(__global const totalv *)(e->bias + channel) : (totalv)0;
}

// A float bias starts a sum. An integer one may have more digits than a float, so it comes last.
INLINE floatv start_of_sum(const totalv bias) {
  return REQUANTIZE == REQUANTIZE_NONE ? to_floatv(bias) : 0.0f;
}

INLINE totalv end_of_sum(const floatv sum, const totalv bias) {
  return REQUANTIZE == REQUANTIZE_NONE ? to_totalv(sum) : to_totalv(sum) + bias;
}

INLINE floatv requantize(const Epilogue *e, const totalv total, const int channel) {
  __global const int *multipliers = e->scaling + 2 * channel;
#if REQUANTIZE == REQUANTIZE_FIXED_POINT
  const longv multiplier = to_longv(*(__global const intv *)multipliers);
  const longv shift = to_longv(*(__global const intv *)(multipliers + LANES));
  const longv left = max(-shift, (longv)0), right = max(shift, (longv)0);
  const longv scaled = to_longv(to_intv_saturated(to_longv(total) << left));
  const longv high = (scaled * multiplier + (1L << 30)) >> 31; // Ties go up.
  const longv magnitude = (max(high, -high) + (((longv)1 << right) >> 1)) >> right;
  return to_floatv(select(magnitude, -magnitude, high < 0L)); // Ties go away from zero.
#elif REQUANTIZE == REQUANTIZE_FLOAT
  return rint(to_floatv(total) * load_floats((__global const float *)multipliers));
#else
  return total;
#endif
}

// LANES channels of the residual, as they are stored.
#if OUTPUT_HALF
typedef halfv_bits Residual;
#define widen_residual widen
#else
typedef floatv Residual;
#define widen_residual
#endif

INLINE
__global const Residual *residual_address(const Epilogue *e, const int pixel, const int channel) {
  return (__global const Residual *)offset_by(e->residual + channel, pixel,
                                              e->residual_pitch * sizeof(output_t));
}

INLINE Residual residual_at(const Epilogue *e, const int pixel, const int channel) {
  return RESIDUAL ? *residual_address(e, pixel, channel) : (Residual)0;
}

// The result for LANES channels of one pixel. `total` includes the bias.
INLINE floatv result_of(const Epilogue *e, const totalv total, const Residual residual,
                        const int channel) {
  floatv value = ACTIVATION(requantize(e, total, channel), e->a, e->b);
#ifdef FORMULA
  value = formula((__global const float *)e->scaling, value, widen_residual(residual), 0.0f, 0.0f,
                  0.0f, 0.0f);
#endif
  if (RAGGED && channel + LANES > e->channels) {
    value = zero_padding_lanes(value, channel, e->channels);
  }
  return value;
}

#if NVIDIA_PTX && OUTPUT_HALF

// The same, as it is stored. Rounding keeps order, so a clip can follow it, on two lanes at a time.
INLINE halfv_bits halves_of(const Epilogue *e, const totalv total, const Residual residual,
                            const int channel) {
  if (ONLY_CLIPS && !RAGGED) { return narrow_clipped(requantize(e, total, channel), e->a, e->b); }
  return narrow(result_of(e, total, residual, channel));
}

#endif

INLINE __global output_t *output_address(const Epilogue *e, const int pixel, const int channel) {
  return (__global output_t *)offset_by(e->output + channel, pixel, e->pitch * sizeof(output_t));
}

INLINE void finish(const Epilogue *e, const totalv total, const int pixel, const int channel) {
  const Residual residual = residual_at(e, pixel, channel);
#if NVIDIA_PTX && OUTPUT_HALF
  *(__global halfv_bits *)output_address(e, pixel, channel) =
      halves_of(e, total, residual, channel);
#else
  store_output(result_of(e, total, residual, channel), output_address(e, pixel, channel));
#endif
}
