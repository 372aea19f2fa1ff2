// Converts between images and tensors, and between colours. Each channel of the result is a
// weighted sum of one or three samples of its pixel, plus a shift.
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

// NaN becomes 0 in an image.
#define to_uchar convert_uchar_sat_rte
#define to_float
#define to_target JOIN(to_, TARGET)

JOB_KERNEL(convert) {
  TAKE_JOB(Conversion);
  for (int c = 0; c < job.channels; c++) {
    const Channel channel = ((__global const Channel *)(tables + job.channels_at))[c];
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
        to[(long)pixel * job.target_step] =
            to_target(sizeof(SOURCE) + sizeof(TARGET) == 2 ? floor(sum + 0.5f) : sum);
      }
    }
  }
}
