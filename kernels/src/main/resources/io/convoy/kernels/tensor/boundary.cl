// Moves rows between the host's plain arrays and device tensors. Two strides describe the plain
// side, which has its channels first or last.
//
// A work-item moves up to SPAN channels, a whole cache line of the tensor, of RUN pixels.
//
// PLAIN     float, uchar or char
// PLANAR    the tensor is unpadded planes too, and `pitch` is from one row to the next

#include "common/vectors.cl"

#define PLAIN_PARAMETERS \
  REGION(plain), const int pixel_stride, const int channel_stride, const float zero_point, \
      const int pixels, const int channels

#if !PLANAR

#define FOR_RUN(pixel) \
  KEEP_ROLLED for (long pixel = get_global_id(0) * RUN, end = min(pixel + RUN, (long)pixels); \
                   pixel < end; pixel++)

// Rows of one shape may lie anywhere in a batch. Unless it is null, `starts` holds their offsets in
// words, from entry `first_start` on.
__kernel WORK_GROUP(USUAL_ITEMS) void import_rows(PLAIN_PARAMETERS,
                                                  __global const uint *restrict starts,
                                                  const int first_start, REGION(output),
                                                  const int pitch) {
  const int first = get_global_id(1) * SPAN, row = get_global_id(2);
  const long start =
      starts ? starts[first_start + row] * (4L / sizeof(PLAIN)) : (long)row * pixels * channels;
  for (int channel = first; channel < min(first + SPAN, pitch); channel += LANES) {
    __global const PLAIN *from = START_OF(plain, PLAIN) + start;
    __global output_t *to = START_OF(output, output_t) + (long)row * pixels * pitch + channel;
    FOR_RUN(pixel) {
      float lanes[LANES];
      UNROLL for (int i = 0; i < LANES; i++) {
        lanes[i] =
            from[pixel * pixel_stride + (long)min(channel + i, channels - 1) * channel_stride];
      }
      store_output(zero_padding_lanes(vloadv(0, lanes) - zero_point, channel, channels),
                   to + pixel * pitch);
    }
  }
}

__kernel WORK_GROUP(USUAL_ITEMS) void export_rows(PLAIN_PARAMETERS, REGION(input),
                                                  const int pitch) {
  const int first = get_global_id(1) * SPAN, row = get_global_id(2);
  for (int channel = first; channel < min(first + SPAN, channels); channel += LANES) {
    __global const input_t *from = START_OF(input, input_t) + (long)row * pixels * pitch + channel;
    __global PLAIN *to = START_OF(plain, PLAIN) + (long)row * pixels * channels;
    FOR_RUN(pixel) {
      float lanes[LANES];
      vstorev(load_input(from + pixel * pitch) + zero_point, 0, lanes);
      UNROLL for (int i = 0; i < LANES; i++) {
        if (channel + i < channels) {
          to[pixel * pixel_stride + (long)(channel + i) * channel_stride] = (PLAIN)lanes[i];
        }
      }
    }
  }
}

#else

__kernel WORK_GROUP(USUAL_ITEMS) void import_rows(PLAIN_PARAMETERS,
                                                  __global const uint *restrict starts,
                                                  const int first_start, REGION(output),
                                                  const int pitch) {
  const int first = get_global_id(0) * LANES, row = get_global_id(2), size = pixels * channels;
  if (first >= size) { return; }
  const long start = starts ? starts[first_start + row] * (4L / sizeof(PLAIN)) : (long)row * size;
  float lanes[LANES];
  UNROLL for (int i = 0; i < LANES; i++) {
    lanes[i] = START_OF(plain, PLAIN)[start + min(first + i, size - 1)];
  }
  store_output(vloadv(0, lanes), START_OF(output, output_t) + (long)row * pitch + first);
}

__kernel WORK_GROUP(USUAL_ITEMS) void export_rows(PLAIN_PARAMETERS, REGION(input),
                                                  const int pitch) {
  const int first = get_global_id(0) * LANES, row = get_global_id(2), size = pixels * channels;
  for (int i = first; i < min(first + LANES, size); i++) {
    START_OF(plain, PLAIN)
    [(long)row * size + i] = load_input_lane(START_OF(input, input_t) + (long)row * pitch + i);
  }
}

#endif
