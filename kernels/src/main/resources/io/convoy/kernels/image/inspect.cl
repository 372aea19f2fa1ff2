// Kernels that look through a tensor's values.
#include "image/jobs.cl"

typedef struct {
  uint from, to;
  int pixels, channels;
} Mask;

// Each pixel's highest channel. Ties go to the lowest, and NaN never wins.
JOB_KERNEL(argmax) {
  TAKE_JOB(Mask);
  FOR_SPAN(pixel, job.pixels) {
    float highest = -INFINITY;
    int best = 0;
    for (int channel = 0; channel < job.channels; channel++) {
      const float score = AT(float, job.from)[channel * job.pixels + pixel];
      best = score > highest ? channel : best;
      highest = fmax(score, highest);
    }
    AT(uchar, job.to)[pixel] = best;
  }
}

typedef struct {
  uint from;
  int count, flag_at, flag;
} Search;

JOB_KERNEL(flag_nan) {
  TAKE_JOB(Search);
  bool found = false;
  FOR_SPAN(i, job.count) { found |= isnan(AT(float, job.from)[i]); }
  if (found) { atomic_or(tables + job.flag_at, job.flag); }
}
