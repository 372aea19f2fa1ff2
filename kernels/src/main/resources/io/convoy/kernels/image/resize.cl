// One pass of Pillow's resize of an 8-bit image: 22-bit fixed point, rounded to 8 bits. One
// pass goes across and the other down. Colours are weighted by alpha in between.
//
// Each output position along the axis has a filter: its first source position, its length (0 in a
// border) and its weights.
#include "image/jobs.cl"

#define WEIGHT_BITS 22

enum { KEEP_ALPHA, TIMES_ALPHA, OVER_ALPHA };

typedef struct {
  uint from, to;
  int channels, height, width;
  int source_width, top, left; // Where position 0 of each axis is in the source.
  int down, filters_at, filter_words, border, alpha;
} Pass;

INLINE int4 load_pixel(__global const uchar *from, const int channels) {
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

// `channels` is a constant at each call, so that the loop over the taps has no branch on it.
INLINE void resize_span(__global uint *memory, __global const int *filters, const Pass job,
                        const int group, const int channels) {
  const long line_bytes = (long)job.source_width * channels;
  const long step = job.down ? line_bytes : channels;
  const int alpha = channels == 4 ? job.alpha : KEEP_ALPHA;
  FOR_SPAN(pixel, job.height * job.width) {
    const int y = (uint)pixel / (uint)job.width, x = pixel - y * job.width;
    __global const int *filter = filters + (job.down ? y : x) * job.filter_words;
    __global const uchar *from = AT(uchar, job.from) +
                                 ((job.down ? filter[0] : y) + job.top) * line_bytes +
                                 ((job.down ? x : filter[0]) + job.left) * channels;
    const int taps = filter[1];
    int4 sum = 1 << (WEIGHT_BITS - 1);
    KEEP_ROLLED for (int i = 0; i < taps; i++, from += step) {
      const int4 source = load_pixel(from, channels);
      sum += (alpha == TIMES_ALPHA ? times_alpha(source) : source) * filter[2 + i];
    }
    int4 level = taps == 0 ? (int4)job.border : clamp(sum >> WEIGHT_BITS, (int4)0, (int4)255);
    level = alpha == OVER_ALPHA ? over_alpha(level) : level;

    __global uchar *to = AT(uchar, job.to) + (long)pixel * channels;
    int levels[4];
    vstore4(level, 0, levels);
    UNROLL for (int c = 0; c < 4; c++) {
      if (c < channels) { to[c] = levels[c]; }
    }
  }
}

JOB_KERNEL(resize) {
  TAKE_JOB(Pass);
  if (job.channels == 3) {
    resize_span(memory, tables + job.filters_at, job, group, 3);
  } else if (job.channels == 1) {
    resize_span(memory, tables + job.filters_at, job, group, 1);
  } else {
    resize_span(memory, tables + job.filters_at, job, group, 4);
  }
}
