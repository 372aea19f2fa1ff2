// Vectors of LANES channels, and moving them between registers and tensors.
//
// A tensor on the device is pixels x pitch, channels innermost. Lanes between the last channel and
// the next multiple of LANES hold zero: kernels may read them, and must write them as zero.
//
// LANES         4 or 8; on a CPU also 16, where pixels are still aligned only to 8
// INPUT_HALF    the input is stored as fp16
// OUTPUT_HALF   the output is stored as fp16
// ON_CPU        the device is a CPU
// NVIDIA_PTX    inline PTX for sm_80 and later may be used
// USUAL_ITEMS   the work-group size of kernels that have no tile

#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define UNROLL _Pragma("unroll")
#define KEEP_ROLLED _Pragma("unroll 1")
#define INLINE static inline __attribute__((always_inline))
#define WORK_GROUP(size) __attribute__((reqd_work_group_size(size, 1, 1)))

// PoCL compiles a kernel three times, and a function that it calls just once. Clang would give such
// a function only the lower halves of AVX-512's registers.
#if ON_CPU
#define OUT_OF_LINE static __attribute__((noinline, min_vector_width(512)))
#else
#define OUT_OF_LINE INLINE
#endif

// Tensors share an arena, so each arrives as a buffer and a byte offset.
#define REGION(name) __global char *restrict name##_buffer, const ulong name##_offset
#define START_OF(name, type) ((__global type *)(name##_buffer + name##_offset))

// For CPUs: a value at any address. PoCL's vload and vstore can end up moving single lanes.
#define UNALIGNED(type, address) \
  (((__global struct __attribute__((packed)) { type value; } *)(address))->value)

// OpenCL 1.2 has no ctz, but compilers know this form.
INLINE ulong trailing_zeros(const ulong bits) { return popcount(~bits & (bits - 1)); }

#if INPUT_HALF
typedef ushort input_t;
#else
typedef float input_t;
#endif

#if OUTPUT_HALF
typedef ushort output_t;
#else
typedef float output_t;
#endif

typedef JOIN(float, LANES) floatv __attribute__((aligned(LANES == 4 ? 16 : 32)));
typedef JOIN(int, LANES) intv __attribute__((aligned(LANES == 4 ? 16 : 32)));
typedef JOIN(long, LANES) longv;
#define to_floatv JOIN(convert_float, LANES)
#define to_intv JOIN(convert_int, LANES)
#define to_longv JOIN(convert_long, LANES)
#define to_intv_saturated JOIN(to_intv, _sat)
#define vloadv JOIN(vload, LANES)
#define vstorev JOIN(vstore, LANES)

#if LANES == 4
#define LANE_INDICES ((int4)(0, 1, 2, 3))
typedef uint2 halfv_bits;
#elif LANES == 8
#define LANE_INDICES ((int8)(0, 1, 2, 3, 4, 5, 6, 7))
typedef uint4 halfv_bits;
#else
#define LANE_INDICES ((int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
typedef uint8 halfv_bits;
#endif

// What is too large for fp16 is stored as NaN. The host then runs the row again in tf32.
#define OR_NAN(v) (fabs(v) < 65520.0f ? (v) : NAN)

#if NVIDIA_PTX

INLINE float2 widen_pair(const uint bits) {
  float low, high;
  asm("{ .reg .b16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h; }"
      : "=f"(low), "=f"(high)
      : "r"(bits));
  return (float2)(low, high);
}

INLINE uint narrow_pair(const float2 pair) {
  uint bits;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(pair.y), "f"(pair.x));
  return bits;
}

INLINE floatv widen(const halfv_bits bits) {
#if LANES == 4
  return (float4)(widen_pair(bits.x), widen_pair(bits.y));
#else
  return (float8)(widen_pair(bits.x), widen_pair(bits.y), widen_pair(bits.z), widen_pair(bits.w));
#endif
}

// Infinity times zero is NaN, which no later activation can hide as it could an infinity.
INLINE uint or_nan(uint pair) {
  asm("fma.rn.f16x2 %0, %0, %1, %0;" : "+r"(pair) : "r"(0));
  return pair;
}

#if LANES == 4
#define EACH_PAIR(function, v) (uint2)(function(v.s01), function(v.s23))
#else
#define EACH_PAIR(function, v) \
  (uint4)(function(v.s01), function(v.s23), function(v.s45), function(v.s67))
#endif

INLINE halfv_bits narrow(const floatv v) {
#define NARROW(pair) or_nan(narrow_pair(pair))
  return EACH_PAIR(NARROW, v);
}

INLINE uint clip_pair(uint pair, const uint lows, const uint highs) {
  asm("max.NaN.f16x2 %0, %0, %1; min.NaN.f16x2 %0, %0, %2;" : "+r"(pair) : "r"(lows), "r"(highs));
  return pair;
}

INLINE halfv_bits narrow_clipped(const floatv v, const float low, const float high) {
#define NARROW_CLIPPED(pair) \
  or_nan(clip_pair(narrow_pair(pair), narrow_pair(low), narrow_pair(high)))
  return EACH_PAIR(NARROW_CLIPPED, v);
}

// NVIDIA's vload_half and vstore_half move one lane at a time.
INLINE void store_halves(const floatv v, __global ushort *to) {
  *(__global halfv_bits *)to = narrow(v);
}

#else

INLINE floatv widen(const halfv_bits bits) {
  return JOIN(vload_half, LANES)(0, (const half *)&bits);
}

INLINE void store_halves(const floatv v, __global ushort *to) {
  JOIN(vstorea_half, LANES)(OR_NAN(v), 0, (__global half *)to);
}

#endif

// The address `index * stride` bytes on.
INLINE __global char *offset_by(__global const void *base, const uint index, const uint stride) {
#if NVIDIA_PTX
  // Left to itself, the compiler spends a 64-bit multiplication on this.
  ulong address;
  asm("mad.wide.u32 %0, %1, %2, %3;" : "=l"(address) : "r"(index), "r"(stride), "l"((ulong)base));
  return (__global char *)address;
#else
  return (__global char *)base + (ulong)index * stride;
#endif
}

INLINE floatv load_floats(__global const float *from) { return *(__global const floatv *)from; }

// Reads nothing and gives zeros unless `wanted`. Only the load is conditional, so that a GPU can
// have many in flight.
INLINE floatv load_input_if(const bool wanted, __global const input_t *from) {
#if INPUT_HALF
  return widen(wanted ? *(__global const halfv_bits *)from : (halfv_bits)0);
#else
  return wanted ? load_floats(from) : (floatv)0.0f;
#endif
}

INLINE floatv load_input(__global const input_t *from) { return load_input_if(true, from); }

INLINE float load_input_lane(__global const input_t *from) {
#if INPUT_HALF
  return vload_half(0, (__global const half *)from);
#else
  return *from;
#endif
}

INLINE void store_output(const floatv v, __global output_t *to) {
#if OUTPUT_HALF
  store_halves(v, to);
#else
  *(__global floatv *)to = v;
#endif
}

INLINE void store_output_lane(const float value, __global output_t *to) {
#if OUTPUT_HALF
  vstore_half(OR_NAN(value), 0, (__global half *)to);
#else
  *to = value;
#endif
}

// Zeroes the lanes of a vector starting at `channel` that lie past the tensor's last channel.
INLINE floatv zero_padding_lanes(const floatv v, const int channel, const int channels) {
  return select((floatv)0.0f, v, LANE_INDICES < channels - channel);
}
