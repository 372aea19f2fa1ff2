// libjpeg's arithmetic, from coefficients to colours.

// A CPU takes eight columns, lines or samples at once.
#if ON_CPU
typedef int8 Lanes;
#else
typedef int Lanes;
#endif

// Beyond these, libjpeg's plain and SIMD code give different pixels. No encoder goes there.
#define MAX_COEFFICIENT 4096
#define MAX_SAMPLE 511

// clang-format off
__constant uchar FROM_ZIGZAG[64] = {
     0,  1,  8, 16,  9,  2,  3, 10, 17, 24, 32, 25, 18, 11,  4,  5,
    12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13,  6,  7, 14, 21, 28,
    35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51,
    58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};
// clang-format on

// The 8-point inverse DCT of Loeffler, Ligtenberg and Moschytz, in place, with 13-bit constants.
INLINE void inverse_dct(Lanes *v, const int stride, const int shift) {
  const Lanes rounded = v[0] * 8192 + (1 << (shift - 1)), middle = v[4 * stride] * 8192;
  const Lanes turned = (v[2 * stride] + v[6 * stride]) * 4433;
  const Lanes wide = turned + v[2 * stride] * 6270, narrow = turned - v[6 * stride] * 15137;
  const Lanes even[4] = {rounded + middle + wide, rounded - middle + narrow,
                         rounded - middle - narrow, rounded + middle - wide};

  const Lanes x1 = v[stride], x3 = v[3 * stride], x5 = v[5 * stride], x7 = v[7 * stride];
  const Lanes common = (x1 + x3 + x5 + x7) * 9633;
  const Lanes by17 = (x1 + x7) * -7373, by35 = (x3 + x5) * -20995;
  const Lanes by37 = (x3 + x7) * -16069 + common, by15 = (x1 + x5) * -3196 + common;
  const Lanes odd[4] = {x1 * 12299 + by17 + by15, x3 * 25172 + by35 + by37,
                        x5 * 16819 + by35 + by15, x7 * 2446 + by17 + by37};

  UNROLL for (int i = 0; i < 4; i++) {
    v[i * stride] = (even[i] + odd[i]) >> shift;
    v[(7 - i) * stride] = (even[i] - odd[i]) >> shift;
  }
}

// The second pass, along a line: its eight samples become two words. Returns 0 if all is regular.
INLINE Lanes finish_line(Lanes *v, Lanes words[2]) {
  inverse_dct(v, 1, 18);
  Lanes spread = words[0] = words[1] = 0;
  UNROLL for (int x = 0; x < 8; x++) {
    spread |= v[x] + MAX_SAMPLE + 1;
    words[x / 4] |= clamp(v[x] + 128, (Lanes)0, (Lanes)255) << x % 4 * 8;
  }
  return spread & ~(2 * MAX_SAMPLE + 1);
}

// The triangle filter that doubles chroma, for the pixel in column x.
INLINE Lanes doubled_across(const Lanes near, const Lanes far, const int x) {
  return (3 * near + far + 1 + (x & 1)) >> 2;
}

// The same in both directions. `near` and `far` are each a column's `blend`.
INLINE Lanes doubled_both_ways(const Lanes near, const Lanes far, const int x) {
  return (3 * near + far + 8 - (x & 1)) >> 4;
}

INLINE int blend(const int near, const int far) { return 3 * near + far; }

// The farther of the two chroma samples around the pixel `at`, along an axis of `size` pixels.
INLINE int farther_sample(const int at, const int size) {
  return clamp(at / 2 + at % 2 * 2 - 1, 0, (size - 1) / 2);
}

INLINE uint level(const int luma, const int offset) {
  return clamp(luma + ((offset + 32768) >> 16), 0, 255);
}

// Blue in the lowest byte.
INLINE uint to_bgr(const int luma, const int blue, const int red) {
  return level(luma, 116130 * (blue - 128)) |
         level(luma, -22554 * (blue - 128) - 46802 * (red - 128)) << 8 |
         level(luma, 91881 * (red - 128)) << 16;
}
