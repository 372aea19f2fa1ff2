// A work-item decodes one block's coefficients, and turns them into 8 x 8 samples of its plane. The
// planes lie one after another, each of whole MCUs.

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
INLINE void inverse_dct(int *v, const int stride, const int shift) {
  const int rounded = v[0] * 8192 + (1 << (shift - 1)), middle = v[4 * stride] * 8192;
  const int turned = (v[2 * stride] + v[6 * stride]) * 4433;
  const int wide = turned + v[2 * stride] * 6270, narrow = turned - v[6 * stride] * 15137;
  const int even[4] = {rounded + middle + wide, rounded - middle + narrow,
                       rounded - middle - narrow, rounded + middle - wide};

  const int x1 = v[stride], x3 = v[3 * stride], x5 = v[5 * stride], x7 = v[7 * stride];
  const int common = (x1 + x3 + x5 + x7) * 9633;
  const int by17 = (x1 + x7) * -7373, by35 = (x3 + x5) * -20995;
  const int by37 = (x3 + x7) * -16069 + common, by15 = (x1 + x5) * -3196 + common;
  const int odd[4] = {x1 * 12299 + by17 + by15, x3 * 25172 + by35 + by37, x5 * 16819 + by35 + by15,
                      x7 * 2446 + by17 + by37};

  UNROLL for (int i = 0; i < 4; i++) {
    v[i * stride] = (even[i] + odd[i]) >> shift;
    v[(7 - i) * stride] = (even[i] - odd[i]) >> shift;
  }
}

// Each of `steps` is a divisor times 256 plus the coefficient's place. Returns whether all is
// regular.
INLINE bool read_block(__global const uint *stream, uint position, const int dc,
                       __local const Code *code, __local const ushort *steps,
                       __local short *coefficients) {
  UNROLL for (int i = 1; i < 64; i++) { coefficients[i * ITEMS] = 0; }
  coefficients[0] = dc * (steps[0] >> 8);
  bool regular = abs((long)dc * (steps[0] >> 8)) <= MAX_COEFFICIENT;
  for (int last = 0; last < 63;) {
    const uint window = window_at(position, stream[position / 32], stream[position / 32 + 1]);
    const uint symbol = symbol_in(code, window);
    last += ADVANCE_OF(symbol);
    if (SIZE_OF(symbol) > 0) {
      const int step = steps[min(last, 63)], value = value_in(window, symbol) * (step >> 8);
      coefficients[(step & 255) * ITEMS] = value;
      regular &= last < 64 & abs(value) <= MAX_COEFFICIENT;
    }
    position += LENGTH_OF(symbol) + SIZE_OF(symbol);
  }
  return regular;
}

// Returns whether all is regular.
INLINE bool write_samples(__local const short *coefficients, __global uchar *to, const int pitch) {
  int v[64];
  UNROLL for (int i = 0; i < 64; i++) { v[i] = coefficients[i * ITEMS]; }
  UNROLL for (int x = 0; x < 8; x++) { inverse_dct(v + x, 8, 11); }
  uint spread = 0;
  UNROLL for (int y = 0; y < 8; y++) {
    inverse_dct(v + 8 * y, 1, 18);
    uint words[2] = {0, 0};
    UNROLL for (int x = 0; x < 8; x++) {
      spread |= v[8 * y + x] + MAX_SAMPLE + 1;
      words[x / 4] |= (uint)clamp(v[8 * y + x] + 128, 0, 255) << x % 4 * 8;
    }
    *(__global uint2 *)(to + y * pitch) = vload2(0, words);
  }
  return spread <= 2 * MAX_SAMPLE + 1;
}

JOB_KERNEL(transform_blocks) {
  __local Code codes[CODES];
  __local ushort steps[3][64];
  __local short coefficients[64 * ITEMS];

  TAKE_JOB(Jpeg);
  FOR_SHARE(i, 0, 64) {
    UNROLL for (int c = 0; c < 3; c++) {
      steps[c][i] = AT(uchar, job.file)[job.divisors_at[c] + i] << 8 | FROM_ZIGZAG[i];
    }
  }
  load_codes(codes, AT(uint, job.codes));

  const int mcus = job.mcus_down * job.mcus_across, luma = mcus * luma_blocks(&job);
  const int id = group * ITEMS + get_local_id(0);
  if (id >= mcus * blocks_per_mcu(&job)) { return; }
  const int component = (id >= luma) + (id >= luma + mcus);
  const int first = component == 0 ? 0 : luma + (component - 1) * mcus;
  // Luma has one or two blocks each way.
  const int down = component == 0 ? job.luma_down - 1 : 0;
  const int across = component == 0 ? job.luma_across - 1 : 0;
  const int width = job.mcus_across << across, y = (id - first) / width, x = id - first - y * width;
  const int within = component == 0 ? (y & down) * job.luma_across + (x & across)
                                    : luma_blocks(&job) + component - 1;
  const int mcu = (y >> down) * job.mcus_across + (x >> across);
  const int2 start = AT(int2, job.blocks)[mcu * blocks_per_mcu(&job) + within];

  __local short *own = coefficients + get_local_id(0);
  bool regular = read_block(AT(uint, job.stream), min((uint)start.x, PROGRESS->bits), start.y,
                            codes + (component == 0 ? 1 : 3), steps[component], own);
  regular &=
      write_samples(own, AT(uchar, job.planes) + 64L * (first + y * width) + 8 * x, 8 * width);
  if (!regular) { GIVE_UP(); }
}
