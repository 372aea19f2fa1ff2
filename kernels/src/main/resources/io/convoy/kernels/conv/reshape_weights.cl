// Turns each filter into a matrix column: [sets][taps * channels][filters], with one more row if
// `bias` is not null. In the source, a filter's taps are adjacent and strides place the rest.
//
// SPAN    the filters that a work-item takes of one row
#include "common/vectors.cl"

__kernel WORK_GROUP(USUAL_ITEMS) void reshape_to_columns(__global const float *restrict weights,
                                                         __global const float *restrict bias,
                                                         const int filters, const int channels,
                                                         const int taps, const int filter_stride,
                                                         const int channel_stride,
                                                         __global float *restrict matrix) {
  const int depth = taps * channels, rows = depth + (bias ? 1 : 0), set = get_global_id(1);
  const int k = get_global_id(0) % rows, first = get_global_id(0) / rows * SPAN;
  __global const float *from = k < depth ? weights + (long)set * depth * filters +
                                               k % channels * channel_stride + k / channels
                                         : bias + set * filters;
  const long stride = k < depth ? filter_stride : 1;
  __global float *to = matrix + ((long)set * rows + k) * filters;
  KEEP_ROLLED for (int filter = first; filter < min(first + SPAN, filters); filter++) {
    to[filter] = from[filter * stride];
  }
}
