// Correlates each channel with a filter, in fp32. A line is taken as a flat run of samples, and a
// work-group computes SPAN of them.
//
// The filter is a sum of separable terms: one if it is separable itself, else one for each of its
// rows. A term's vertical pass fills local memory, and its horizontal pass reads that.
//
// SOURCE, TARGET    uchar or float
// MAX_SIDE          the longest side of a filter
#include "image/jobs.cl"

#if !ON_CPU
#define WIDTH 1
typedef float samples;
#define load_samples(from) ((float)*(from))
#define store_samples(value, to) (*(to) = (value))
#define store_results store_samples
#define to_uchar convert_uchar_sat_rte
#define synchronize() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define WIDTH 16
typedef float16 samples;
#define load_samples(from) convert_float16(vload16(0, from))
#define store_samples(value, to) vstore16(value, 0, to)
#define store_results(result, to) (UNALIGNED(JOIN(TARGET, 16), to) = (result))
#define synchronize()
// Adding 2^23 rounds to even and leaves the level in the low byte. PoCL's own conversion is slow.
#define to_uchar(v) convert_uchar16(as_int16(fmin(fmax(v, 0.0f), 255.0f) + 0x1p23f) & 255)
#endif
#define to_float
#define to_target JOIN(to_, TARGET)

// A CPU needs several independent sums to keep its multipliers busy.
#define BLOCK (ON_CPU ? 4 : 1)
#define FOR_BLOCK(b) UNROLL for (int b = 0; b < BLOCK; b++)

#define VECTORS (SPAN / WIDTH / ITEMS)
#define FOR_VECTORS(v, at, count, step) \
  for (int v = 0, at = get_local_id(0) * WIDTH; v < VECTORS && at < (count); \
       v += (step), at += (step) * ITEMS * WIDTH)

enum { REFLECT_101, REPLICATE, ZERO };

typedef struct {
  uint from, to;
  int height, width,
      channels; // Of a plane. An image is one plane, and a tensor's have one channel.
  int border, magnitude, terms, terms_at;
} Filtering;

// Its weights follow: `height` of them down, then `width` across.
typedef struct {
  int top, height, width;
} Term;

// The position that stands in for one beyond the edge, or -1 for zero.
INLINE int inside(const int position, const int size, const int border) {
  if ((uint)position < (uint)size) { return position; }
  if (border == ZERO) { return -1; }
  if (border == REPLICATE || size == 1) { return clamp(position, 0, size - 1); }
  const int folded = abs(position) % (2 * size - 2);
  return folded < size ? folded : 2 * size - 2 - folded;
}

typedef struct {
  __global const SOURCE *plane;
  __local const int *lines; // Where each tap's line starts, or -1 for zeros.
  __global const float *weights;
  int taps;
} Column;

// The sample of a line that stands in for one which may overhang, or -1 for zero.
INLINE int sample_inside(const Filtering *job, const int sample) {
  const uint shifted = sample + MAX_SIDE * job->channels;
  const int x = inside(shifted / job->channels - MAX_SIDE, job->width, job->border);
  return x < 0 ? -1 : x * job->channels + shifted % job->channels;
}

INLINE float sum_down(const Column *column, const int sample) {
  float sum = 0.0f;
  for (int i = 0; i < column->taps && sample >= 0; i++) {
    if (column->lines[i] >= 0) {
      sum += column->weights[i] * column->plane[column->lines[i] + sample];
    }
  }
  return sum;
}

// Fills `staged` with the vertical sums of `count` samples from `first` on, which may overhang.
INLINE void pass_down(const Filtering *job, const Column *column, const int first, const int count,
                      __local float *staged) {
  const int length = job->width * job->channels;
#if !ON_CPU
  for (int at = get_local_id(0); at < count; at += ITEMS) {
    const int sample = first + at;
    staged[at] =
        sum_down(column, (uint)sample < (uint)length ? sample : sample_inside(job, sample));
  }
#else
  const int low = max(0, -first), inner = min(count, length - first) - low;
  const int high = inner < BLOCK * WIDTH ? low : low + inner;
  for (int next = low; next < high; next += BLOCK * WIDTH) {
    const int at = min(next, high - BLOCK * WIDTH);
    samples sums[BLOCK];
    FOR_BLOCK(b) { sums[b] = 0.0f; }
    KEEP_ROLLED for (int i = 0; i < column->taps; i++) {
      if (column->lines[i] < 0) { continue; }
      __global const SOURCE *from = column->plane + column->lines[i] + first + at;
      FOR_BLOCK(b) { sums[b] += column->weights[i] * load_samples(from + b * WIDTH); }
    }
    FOR_BLOCK(b) { store_samples(sums[b], staged + at + b * WIDTH); }
  }
  // What lies beyond an edge mostly repeats a sum from within.
  for (int at = low == 0 ? high : 0; at < count; at = at + 1 == low ? high : at + 1) {
    const int sample = sample_inside(job, first + at), twin = sample - first;
    staged[at] =
        sample >= 0 && twin >= low && twin < high ? staged[twin] : sum_down(column, sample);
  }
#endif
}

JOB_KERNEL(filter) {
  __local float staged[SPAN + 4 * MAX_SIDE + 2 * WIDTH];
  __local int lines[MAX_SIDE];

  TAKE_JOB(Filtering);
  const int length = job.width * job.channels, spans = (length + SPAN - 1) / SPAN;
  const int line = group / spans, y = line % job.height;
  const int first = group % spans * SPAN, count = min(SPAN, length - first);
  __global const SOURCE *plane = AT(SOURCE, job.from) + (long)(line - y) * length;

  samples totals[VECTORS];
  FOR_VECTORS(v, at, count, BLOCK) {
    FOR_BLOCK(b) { totals[v + b] = 0.0f; }
  }

  __global const int *next = tables + job.terms_at;
  for (int t = 0; t < job.terms; t++) {
    const Term term = *(__global const Term *)next;
    __global const float *down = (__global const float *)next + 3, *across = down + term.height;
    next += 3 + term.height + term.width;

    FOR_SHARE(i, 0, term.height) {
      lines[i] = inside(y + term.top + i, job.height, job.border) * length;
    }
    synchronize();
    const Column column = {plane, lines, down, term.height};
    pass_down(&job, &column, first - term.width / 2 * job.channels,
              count + (term.width - 1) * job.channels, staged);
    synchronize();

    FOR_VECTORS(v, at, count, BLOCK) {
      samples sums[BLOCK];
      FOR_BLOCK(b) { sums[b] = 0.0f; }
      for (int i = 0; i < term.width; i++) {
        __local const float *from = staged + at + i * job.channels;
        FOR_BLOCK(b) { sums[b] += across[i] * load_samples(from + b * WIDTH); }
      }
      FOR_BLOCK(b) { totals[v + b] += job.magnitude ? sums[b] * sums[b] : sums[b]; }
    }
  }

  __global const SOURCE *original = plane + y * length + first;
  __global TARGET *to = AT(TARGET, job.to) + (long)line * length + first;
  FOR_VECTORS(v, at, count, 1) {
    const samples total = job.magnitude ? sqrt(totals[v]) : totals[v];
    if (at + WIDTH <= count && job.channels != 4) {
      store_results(to_target(total), to + at);
      continue;
    }
    TARGET lanes[WIDTH];
    store_samples(to_target(total), lanes);
    for (int i = at; i < min(at + WIDTH, count); i++) {
      to[i] = job.channels == 4 && i % 4 == 3 ? original[i] : lanes[i - at]; // Alpha stays.
    }
  }
}
