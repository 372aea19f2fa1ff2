// From planes to pixels, a piece of a line at a time, in loops that the compiler vectorises.
#define PIECE 512

// Brings `count` chroma samples of line y, from the even column `first` on, to full resolution.
INLINE void double_chroma(const Jpeg *job, __global const uchar *plane, const int y,
                          const int first, const int count, ushort8 *restrict to) {
  const bool both_ways = job->luma_down == 2;
  const long pitch = 8 * job->mcus_across;
  __global const uchar *line = plane + (both_ways ? y / 2 : y) * pitch;
  __global const uchar *other = both_ways ? plane + farther_sample(y, job->height) * pitch : line;
#define SAMPLE(at) (both_ways ? blend(line[at], other[at]) : line[at])
  // The piece's own samples, and one more on either side.
  int samples[PIECE / 2 + 2];
  const long own = (count + 1) / 2;
  samples[0] = SAMPLE(farther_sample(first, job->width));
  samples[own + 1] = SAMPLE(farther_sample(first + 2 * own - 1, job->width));
  for (long i = 0; i < own; i++) { samples[i + 1] = SAMPLE(first / 2 + i); }
#undef SAMPLE
  for (long i = 0; i < own; i += 8) {
    const int8 near = vload8(0, samples + i + 1);
    int8 pairs = 0;
    UNROLL for (int x = 0; x < 2; x++) {
      const int8 far = vload8(0, samples + i + 2 * x);
      pairs |= (both_ways ? doubled_both_ways(near, far, x) : doubled_across(near, far, x))
               << 8 * x;
    }
    to[i / 8] = convert_ushort8(pairs);
  }
}

OUT_OF_LINE void colour_piece(const Jpeg *restrict job, __global uint *memory, const int y,
                              const int first, const int count, __global const uchar *luma,
                              uchar *restrict to) {
  uchar chroma[2][PIECE] __attribute__((aligned(16)));
  KEEP_ROLLED for (int c = 0; c < 2; c++) {
    __global const uchar *plane = plane_of(job, memory, 1 + c);
    if (job->luma_across == 2) {
      double_chroma(job, plane, y, first, count, (ushort8 *)chroma[c]);
    } else {
      plane += 8L * y * job->mcus_across + first;
      for (long i = 0; i < count; i++) { chroma[c][i] = plane[i]; }
    }
  }
  for (long i = 0; i < count; i++) {
    const uint bgr = to_bgr(luma[i], chroma[0][i], chroma[1][i]);
    UNROLL for (int c = 0; c < 3; c++) { to[3 * i + c] = bgr >> 8 * c; }
  }
}

OUT_OF_LINE void write_pixels(const Jpeg *restrict job, __global uint *memory) {
  // Bytes in the upright image from a stored pixel to the next one down, and to the next across.
  const bool swaps = job->orientation & SWAPS_AXES;
  const long down = job->components * (swaps ? 1 : job->width);
  const long across = job->components * (swaps ? job->height : 1);
  const bool reverses = job->orientation & REVERSES_COLUMNS;

  for (int y = 0; y < job->height; y++) {
    const int line = job->orientation & REVERSES_ROWS ? job->height - 1 - y : y;
    for (int first = 0; first < job->width; first += PIECE) {
      const int count = min(PIECE, job->width - first);
      __global const uchar *luma =
          plane_of(job, memory, 0) + 8L * y * job->luma_across * job->mcus_across + first;
      uchar piece[3 * PIECE];
      if (job->components == 3) {
        colour_piece(job, memory, y, first, count, luma, piece);
      } else {
        for (long i = 0; i < count; i++) { piece[i] = luma[i]; }
      }
      __global uchar *to = AT(uchar, job->pixels) + line * down +
                           (reverses ? job->width - 1 - first : first) * across;
      if (!swaps && !reverses) {
        for (long i = 0; i < job->components * count; i++) { to[i] = piece[i]; }
        continue;
      }
      for (long i = 0; i < count; i++, to += reverses ? -across : across) {
        UNROLL for (int c = 0; c < 3; c++) {
          if (c < job->components) { to[c] = piece[job->components * i + c]; }
        }
      }
    }
  }
}
