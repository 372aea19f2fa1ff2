// Converts between images and tensors, and between colours. Each channel of the result is a
// weighted sum of one or three samples of its pixel, plus a shift.
//
// The channels are listed in the order in which they are stored.
//
// SOURCE, TARGET    uchar or float
#include "image/jobs.cl"

typedef struct {
  uint from, to;
  int pixels, source_step, target_step, channels, channels_at;
} Conversion;

typedef struct {
  int target_offset, offsets[3];
  float weights[3], shift;
} Channel;

#define BOTH_BYTES (sizeof(SOURCE) + sizeof(TARGET) == 2)

// NaN becomes 0 in an image. Adding 2^23 rounds into the low bits, and unlike rint it vectorises.
#define to_uchar(x) (uchar) as_int(((x) > 0.0f ? (x) < 255.0f ? (x) : 255.0f : 0.0f) + 0x1p23f)
#define to_float
#define to_target JOIN(to_, TARGET)

#if ON_CPU
// Three channels, each from one sample, with constant steps of 1 or 3 that a CPU can vectorise.
INLINE void convert_colours(__global const SOURCE *restrict from, const int source_step,
                            __global TARGET *restrict to, const int target_step,
                            const Channel channels[3], const int group, const int pixels) {
  FOR_SPAN(pixel, pixels) {
    __global const SOURCE *source = from + (long)pixel * source_step;
    UNROLL for (int c = 0; c < 3; c++) {
      const int offset = channels[c].offsets[0];
      const SOURCE sample = source_step == 1
                                ? source[offset]
                                : (SOURCE)((offset == 0) * source[0] + (offset == 1) * source[1] +
                                           (offset == 2) * source[2]);
      to[(long)pixel * target_step + (target_step == 1 ? channels[c].target_offset : c)] =
          to_target(sample * channels[c].weights[0] + channels[c].shift);
    }
  }
}

// Five pixels at a time. The sixteenth byte is written again by the next step.
INLINE void swap_red_and_blue(__global const uchar *from, __global uchar *to, const int count) {
  int at = 0;
  for (; at + 16 <= count; at += 15) {
    UNALIGNED(uchar16, to + at) = UNALIGNED(uchar16, from + at).s210543876ba9edcf;
  }
  for (; at < count; at += 3) { vstore3(vload3(0, from + at).zyx, 0, to + at); }
}

// With the weights put in the order of the samples, a CPU can vectorise it.
INLINE void colours_to_grey(__global const uchar *restrict from, __global uchar *restrict to,
                            const Channel grey, const int group, const int pixels) {
  float weights[3];
  for (int i = 0; i < 3; i++) { weights[grey.offsets[i]] = grey.weights[i]; }
  FOR_SPAN(pixel, pixels) {
    __global const uchar *source = from + 3L * pixel;
    to[pixel] =
        (int)(source[0] * weights[0] + source[1] * weights[1] + source[2] * weights[2] + 0.5f);
  }
}

#endif

OUT_OF_LINE void convert_group(__global uint *memory, __global const Channel *listed,
                               const Conversion job, const int group) {
#if ON_CPU
  if (BOTH_BYTES && job.source_step == 3 && job.target_step == 3) {
    const long first = 3L * SPAN * group;
    swap_red_and_blue(AT(uchar, job.from) + first, AT(uchar, job.to) + first,
                      3 * min(SPAN, job.pixels - SPAN * group));
    return;
  }
  if (BOTH_BYTES && job.source_step == 3 && job.target_step == 1) {
    colours_to_grey(AT(uchar, job.from), AT(uchar, job.to), listed[0], group, job.pixels);
    return;
  }
  // A float times zero need not be zero, so floats come here only from planes.
  const int source_step = sizeof(SOURCE) == 1 ? 3 : 1, target_step = sizeof(TARGET) == 1 ? 3 : 1;
  if (job.channels == 3 && job.source_step == source_step && job.target_step == target_step) {
    const Channel channels[3] = {listed[0], listed[1], listed[2]};
    convert_colours(AT(SOURCE, job.from), source_step, AT(TARGET, job.to), target_step, channels,
                    group, job.pixels);
    return;
  }
#endif
  for (int c = 0; c < job.channels; c++) {
    const Channel channel = listed[c];
    __global const SOURCE *from = AT(SOURCE, job.from);
    __global TARGET *to = AT(TARGET, job.to) + channel.target_offset;
    if (channel.weights[1] == 0.0f) {
      FOR_SPAN(pixel, job.pixels) {
        const float sample = from[(long)pixel * job.source_step + channel.offsets[0]];
        to[(long)pixel * job.target_step] = to_target(sample * channel.weights[0] + channel.shift);
      }
    } else {
      FOR_SPAN(pixel, job.pixels) {
        float sum = channel.shift;
        UNROLL for (int i = 0; i < 3; i++) {
          sum += from[(long)pixel * job.source_step + channel.offsets[i]] * channel.weights[i];
        }
        // Between 8-bit images, ties go up, as in Pillow.
        to[(long)pixel * job.target_step] = to_target(BOTH_BYTES ? floor(sum + 0.5f) : sum);
      }
    }
  }
}

JOB_KERNEL(convert) {
  TAKE_JOB(Conversion);
  convert_group(memory, (__global const Channel *)(tables + job.channels_at), job, group);
}
