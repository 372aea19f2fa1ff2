// A work-item decodes one block's coefficients, and turns them into 8 x 8 samples of its plane.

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
  int outside = 0;
  UNROLL for (int y = 0; y < 8; y++) {
    int words[2];
    outside |= finish_line(v + 8 * y, words);
    *(__global int2 *)(to + y * pitch) = vload2(0, words);
  }
  return outside == 0;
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
      write_samples(own, plane_of(&job, memory, component) + 64L * y * width + 8 * x, 8 * width);
  if (!regular) { GIVE_UP(); }
}
