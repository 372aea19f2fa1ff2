// Activations of a vector, each with two parameters a and b. NaN passes through all of them.

#if NVIDIA_PTX

// One instruction for each lane, within 2 ulp. Unlike OpenCL's native functions, these spend
// nothing on subnormal numbers, which count as zero.
#define QUICK(name, instruction) \
  INLINE floatv quick_##name(const floatv x) { \
    float lanes[LANES]; \
    vstorev(x, 0, lanes); \
    UNROLL for (int i = 0; i < LANES; i++) { \
      asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(lanes[i])); \
    } \
    return vloadv(0, lanes); \
  }
QUICK(exp2, "ex2")
QUICK(reciprocal, "rcp")

#endif

INLINE floatv clip(const floatv x, const floatv low, const floatv high) {
#if NVIDIA_PTX
  float lanes[LANES], lows[LANES], highs[LANES];
  vstorev(x, 0, lanes);
  vstorev(low, 0, lows);
  vstorev(high, 0, highs);
  UNROLL for (int i = 0; i < LANES; i++) {
    asm("max.NaN.f32 %0, %0, %1; min.NaN.f32 %0, %0, %2;"
        : "+f"(lanes[i])
        : "f"(lows[i]), "f"(highs[i]));
  }
  return vloadv(0, lanes);
#else
  const floatv raised = low > x ? low : x;
  return high < raised ? high : raised;
#endif
}

// Serves identity and every ReLU with constant bounds, so that they share one program.
INLINE floatv activation_clip(const floatv x, const float low, const float high) {
  return clip(x, low, high);
}

INLINE floatv activation_none(const floatv x, const float a, const float b) { return x; }

INLINE floatv activation_linear(const floatv x, const float a, const float b) { return a * x + b; }

INLINE floatv activation_leaky_relu(const floatv x, const float a, const float b) {
  return select(x, a * x, x < 0.0f);
}

INLINE floatv activation_elu(const floatv x, const float a, const float b) {
  return select(x, a * expm1(x), x < 0.0f);
}

// ln(1 + e^x), arranged so that the exponential cannot overflow.
INLINE floatv activation_softplus(const floatv x, const float a, const float b) {
  return fmax(x, 0.0f) + log1p(exp(-fabs(x)));
}

INLINE floatv activation_sigmoid(const floatv x, const float a, const float b) {
#if ON_CPU
  // PoCL's exp is slow. e^-x = 2^n 2^r, where adding 1.5 * 2^23 rounds n into the low bits, and 127
  // makes it an exponent. The fit of 2^r, within 1e-7, is grouped to shorten its chain of products.
  const floatv bounded = clip(x, -89.0f, 87.0f);
  const floatv shifted = (0x1.8p23f + 127.0f) - bounded * M_LOG2E_F;
  const floatv r = ((0x1.8p23f + 127.0f) - shifted) - bounded * M_LOG2E_F, square = r * r;
  const floatv upper =
      (1.32647271e-3f * r + 9.67151265e-3f) * square + (5.55073374e-2f * r + 2.40222421e-1f);
  const floatv fit = upper * square + (6.93146978e-1f * r + 1.0f);
  return 1.0f / (fit * JOIN(as_float, LANES)(JOIN(as_int, LANES)(shifted) << 23) + 1.0f);
#elif NVIDIA_PTX
  // An exact quotient costs more than many a convolution. Rounding the exponent costs fp32 digits.
  return quick_reciprocal(1.0f + (OUTPUT_HALF ? quick_exp2(x * -M_LOG2E_F) : exp(-x)));
#else
  return 1.0f / (1.0f + exp(-x));
#endif
}

INLINE floatv activation_tanh(const floatv x, const float a, const float b) {
  return a * tanh(b * x);
}

INLINE floatv activation_abs(const floatv x, const float a, const float b) { return fabs(x); }

INLINE floatv activation_square(const floatv x, const float a, const float b) { return x * x; }

INLINE floatv activation_sqrt(const floatv x, const float a, const float b) { return sqrt(x); }

INLINE floatv activation_hard_swish(const floatv x, const float a, const float b) {
  return x * activation_clip(x + 3.0f, 0.0f, 6.0f) * (1.0f / 6.0f);
}

// Two fits, each within 1e-6 of erf. The built-in one branches, and PoCL runs it lane by lane.
INLINE floatv error_function(const floatv x) {
#if NVIDIA_PTX && OUTPUT_HALF
  // A fit of log2(1 - erf) takes half the instructions. It loses digits near zero that fp16 lacks.
  const floatv t = fabs(x);
  const floatv slope =
      (((-2.96029276e-3f * t + 2.96608104e-2f) * t - 1.48771259e-1f) * t - 9.18446912e-1f) * t -
      1.62790103f;
  return copysign(1.0f - quick_exp2(t * slope), x);
#else
  const floatv t = x * x;
  const floatv above =
      ((((2.05003721e-6f * t + 2.84882466e-4f) * t + 3.76570621e-3f) * t + 5.27489819e-2f) * t +
       1.90408841e-1f) *
          t +
      1.12837911f;
  const floatv below =
      ((((3.80911879e-5f * t + 1.16255321e-3f) * t + 1.49693945e-2f) * t + 1.14110045e-1f) * t +
       5.02078176e-1f) *
          t +
      1.0f;
  return activation_clip(t > 15.3f ? x : native_divide(x * above, below), -1.0f, 1.0f);
#endif
}

INLINE floatv activation_gelu(const floatv x, const float a, const float b) {
  return 0.5f * x * (1.0f + error_function(x * M_SQRT1_2_F));
}

INLINE floatv activation_swish(const floatv x, const float a, const float b) {
  return x * activation_sigmoid(a * x, a, b);
}
