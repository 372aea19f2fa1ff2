// Turns each filter into a matrix column: [sets][taps * channels][filters], with one more row if
// `bias` is not null. In the source, a filter's taps are adjacent and strides place the rest.

#include "common/vectors.cl"

__kernel WORK_GROUP(USUAL_ITEMS) void reshape_to_columns(__global const float *restrict weights,
                                                         __global const float *restrict bias,
                                                         const int filters, const int channels,
                                                         const int taps, const int filter_stride,
                                                         const int channel_stride,
                                                         __global float *restrict matrix) {
  const int id = get_global_id(0), set = get_global_id(1);
  const int depth = taps * channels, filter = id % filters, k = id / filters;
  __global float *column = matrix + (long)set * (depth + (bias ? 1 : 0)) * filters + filter;
  if (k < depth) {
    column[k * filters] = weights[(long)set * depth * filters + filter * filter_stride +
                                  k % channels * channel_stride + k / channels];
  } else if (k == depth && bias) {
    column[depth * filters] = bias[set * filters + filter];
  }
}
