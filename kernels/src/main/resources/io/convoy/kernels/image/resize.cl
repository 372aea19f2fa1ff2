// One pass of Pillow's resize of an 8-bit image: 22-bit fixed point, rounded to 8 bits. One
// pass goes across and the other down. Colours are weighted by alpha in between.
//
// Each output position along the axis has a filter: its first source position, its length (0 in a
// border) and its weights.
#include "image/jobs.cl"

#define WEIGHT_BITS 22
#define HALF (1 << (WEIGHT_BITS - 1))
#define LEVEL(sum, type) clamp((sum) >> WEIGHT_BITS, (type)0, (type)255)

enum { KEEP_ALPHA, TIMES_ALPHA, OVER_ALPHA };

typedef struct {
  uint from, to;
  int channels, height, width;
  int source_width, top, left; // Where position 0 of each axis is in the source.
  int down, filters_at, filter_words, border, alpha;
} Pass;

INLINE int4 load_pixel(__global const uchar *from, const int channels) {
#if ON_CPU
  // PoCL's conversion goes lane by lane. Other memory always follows a source of three channels.
  if (channels > 1) { return as_int4((uint4)UNALIGNED(uint, from) >> (uint4)(0, 8, 16, 24)) & 255; }
#endif
  return channels == 1   ? (int4)(from[0], 0, 0, 0)
         : channels == 3 ? (int4)(from[0], from[1], from[2], 0)
                         : convert_int4(*(__global const uchar4 *)from);
}

INLINE int4 times_alpha(const int4 pixel) {
  const int3 product = pixel.xyz * pixel.w + 128;
  return (int4)(((product >> 8) + product) >> 8, pixel.w);
}

INLINE int4 over_alpha(const int4 pixel) {
  return pixel.w == 0 ? pixel : (int4)(min(255 * pixel.xyz / max(pixel.w, 1), (int3)255), pixel.w);
}

INLINE __global const uchar *first_tap(__global uint *memory, __global const int *filter,
                                       const Pass *job, const int y, const int x,
                                       const int channels) {
  return AT(uchar, job->from) +
         ((job->down ? filter[0] : y) + job->top) * ((long)job->source_width * channels) +
         ((job->down ? x : filter[0]) + job->left) * channels;
}

// `channels` is a constant at each call, so that the loop over the taps has no branch on it.
INLINE void resize_pixel(__global uint *memory, __global const int *filters, const Pass *job,
                         const int y, const int x, const int channels) {
  const long step = job->down ? (long)job->source_width * channels : channels;
  const int alpha = channels == 4 ? job->alpha : KEEP_ALPHA;
  __global const int *filter = filters + (job->down ? y : x) * job->filter_words;
  __global const uchar *from = first_tap(memory, filter, job, y, x, channels);
  const int taps = filter[1];
  int4 sum = HALF;
  KEEP_ROLLED for (int i = 0; i < taps; i++, from += step) {
    const int4 source = load_pixel(from, channels);
    sum += (alpha == TIMES_ALPHA ? times_alpha(source) : source) * filter[2 + i];
  }
  int4 level = taps == 0 ? (int4)job->border : LEVEL(sum, int4);
  level = alpha == OVER_ALPHA ? over_alpha(level) : level;

  __global uchar *to = AT(uchar, job->to) + (long)(y * job->width + x) * channels;
  int levels[4];
  vstore4(level, 0, levels);
  UNROLL for (int c = 0; c < 4; c++) {
    if (c < channels) { to[c] = levels[c]; }
  }
}

#if ON_CPU
// Going down, a line's samples share one filter, so 16 go at a time. Returns whether they did.
INLINE bool resize_run(__global uint *memory, __global const int *filters, const Pass *job,
                       const int y, const int x, const int pixels) {
  const int count = pixels * job->channels;
  __global const int *filter = filters + y * job->filter_words;
  if (!job->down || count < 16 || filter[1] == 0 ||
      (job->channels == 4 && job->alpha != KEEP_ALPHA)) {
    return false;
  }
  __global const uchar *from = first_tap(memory, filter, job, y, x, job->channels);
  __global uchar *to = AT(uchar, job->to) + (long)(y * job->width + x) * job->channels;
  const long step = (long)job->source_width * job->channels;
  for (int next = 0; next < count; next += 16) {
    const int at = min(next, count - 16);
    int16 sum = HALF;
    KEEP_ROLLED for (int i = 0; i < filter[1]; i++) {
      sum += convert_int16(vload16(0, from + i * step + at)) * filter[2 + i];
    }
    UNALIGNED(uchar16, to + at) = convert_uchar16(LEVEL(sum, int16));
  }
  return true;
}

// Going across, a column's pixels share one filter, so four lines of colour go at a time. The
// job's groups divide those bands among themselves.
INLINE void resize_bands(__global uint *memory, __global const int *filters, const Pass *job,
                         const int group) {
  const long groups = (job->height * job->width + SPAN - 1) / SPAN;
  const int columns = (job->height + 3) / 4 * job->width;
  const int end = (group + 1L) * columns / groups;
  for (int column = (long)group * columns / groups, run; column < end; column += run) {
    const int first = column % job->width;
    run = min(job->width - first, end - column);
    __global const uchar *from[4];
    __global uchar *to[4];
    UNROLL for (int line = 0; line < 4; line++) {
      const long y = min(column / job->width * 4 + line, job->height - 1);
      from[line] = AT(uchar, job->from) + ((y + job->top) * job->source_width + job->left) * 3;
      to[line] = AT(uchar, job->to) + y * job->width * 3;
    }
    for (long x = first; x < first + run; x++) {
      __global const int *filter = filters + x * job->filter_words;
      int16 sum = HALF;
      KEEP_ROLLED for (long i = 0, at = 3L * filter[0]; i < filter[1]; i++, at += 3) {
        const uint4 pixels = {UNALIGNED(uint, from[0] + at), UNALIGNED(uint, from[1] + at),
                              UNALIGNED(uint, from[2] + at), UNALIGNED(uint, from[3] + at)};
        const uint16 bytes = (uint16)(pixels, pixels >> 8, pixels >> 16, (uint4)0) & 255;
        sum += as_int16(bytes) * filter[2 + i];
      }
      const int16 level = filter[1] == 0 ? job->border : LEVEL(sum, int16);
      UNROLL for (int i = 0; i < 12; i++) { to[i % 4][3 * x + i / 4] = level[i]; }
    }
  }
}
#endif

INLINE void resize_span(__global uint *memory, __global const int *filters, const Pass job,
                        const int group, const int channels) {
#if ON_CPU
  if (channels == 3 && !job.down) {
    resize_bands(memory, filters, &job, group);
    return;
  }
  const int end = min(SPAN * (group + 1), job.height * job.width);
  for (int pixel = SPAN * group, run; pixel < end; pixel += run) {
    const int y = pixel / job.width, x = pixel % job.width;
    run = min(job.width - x, end - pixel);
    if (!resize_run(memory, filters, &job, y, x, run)) {
      for (int i = x; i < x + run; i++) { resize_pixel(memory, filters, &job, y, i, channels); }
    }
  }
#else
  FOR_SPAN(pixel, job.height * job.width) {
    const int y = (uint)pixel / (uint)job.width;
    resize_pixel(memory, filters, &job, y, pixel - y * job.width, channels);
  }
#endif
}

OUT_OF_LINE void resize_group(__global uint *memory, __global const int *filters, const Pass job,
                              const int group) {
  if (job.channels == 3) {
    resize_span(memory, filters, job, group, 3);
  } else if (job.channels == 1) {
    resize_span(memory, filters, job, group, 1);
  } else {
    resize_span(memory, filters, job, group, 4);
  }
}

JOB_KERNEL(resize) {
  TAKE_JOB(Pass);
  resize_group(memory, tables + job.filters_at, job, group);
}
