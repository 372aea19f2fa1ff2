// Upsamples chroma by libjpeg's triangle filter, converts to BGR, and applies the EXIF orientation.
#define SWAPS_AXES 1
#define REVERSES_ROWS 2
#define REVERSES_COLUMNS 4

// Both chroma samples at a stored pixel.
INLINE int2 chroma_at(const Jpeg *job, __global const uchar *blue, const int y, const int x) {
  const int pitch = 8 * job->mcus_across;
  __global const uchar *red = blue + 8 * job->mcus_down * pitch;
#define SAMPLES(line, column) \
  (int2)(blue[(line) * pitch + (column)], red[(line) * pitch + (column)])
  if (job->luma_across == 1) { return SAMPLES(y, x); }

  const int near_x = x / 2, far_x = clamp(near_x + x % 2 * 2 - 1, 0, (job->width - 1) / 2);
  if (job->luma_down == 1) { return (3 * SAMPLES(y, near_x) + SAMPLES(y, far_x) + 1 + x % 2) >> 2; }

  const int near_y = y / 2, far_y = clamp(near_y + y % 2 * 2 - 1, 0, (job->height - 1) / 2);
  return (9 * SAMPLES(near_y, near_x) + 3 * (SAMPLES(near_y, far_x) + SAMPLES(far_y, near_x)) +
          SAMPLES(far_y, far_x) + 8 - x % 2) >>
         4;
#undef SAMPLES
}

// Blue in the lowest byte.
INLINE uint to_bgr(const int luma, const int2 chroma) {
  const int blue = chroma.x - 128, red = chroma.y - 128, base = (luma << 16) + 32768;
  const int3 sums =
      (int3)(base + 116130 * blue, base - 22554 * blue - 46802 * red, base + 91881 * red);
  const int3 levels = clamp(sums >> 16, (int3)0, (int3)255);
  return levels.x | levels.y << 8 | levels.z << 16;
}

// A work-item takes four pixels at a time, which fill whole words.
JOB_KERNEL(colour) {
  TAKE_JOB(Jpeg);
  const bool swaps = job.orientation & SWAPS_AXES;
  const uint upright_width = swaps ? job.height : job.width, pixels = job.height * job.width;
  const int pitch = 8 * job.luma_across * job.mcus_across;
  __global const uchar *luma = AT(uchar, job.planes);
  __global const uchar *blue = luma + 8 * job.luma_down * job.mcus_down * pitch;

  FOR_SPAN(quad, (int)(pixels + 3) / 4) {
    uint line = 4 * quad / upright_width, column = 4 * quad - line * upright_width;
    uint4 four = 0;
    KEEP_ROLLED for (int i = 0; i < 4; i++) {
      int y = swaps ? column : line, x = swaps ? line : column;
      y = job.orientation & REVERSES_ROWS ? job.height - 1 - y : y;
      x = job.orientation & REVERSES_COLUMNS ? job.width - 1 - x : x;
      const uint grey = luma[y * pitch + x];
      four =
          (uint4)(four.yzw, job.components == 3 ? to_bgr(grey, chroma_at(&job, blue, y, x)) : grey);
      if (4 * quad + i + 1 < pixels && ++column == upright_width) {
        column = 0;
        line++;
      }
    }
    const uint colours[4] = {four.x, four.y, four.z, four.w};
    if (job.components == 3) {
      UNROLL for (int i = 0; i < 3; i++) {
        if (4 * quad + i < pixels) {
          AT(uint, job.pixels)[3 * quad + i] = colours[i] >> 8 * i | colours[i + 1] << (24 - 8 * i);
        }
      }
    } else {
      AT(uint, job.pixels)
      [quad] = colours[0] | colours[1] << 8 | colours[2] << 16 | colours[3] << 24;
    }
  }
}
