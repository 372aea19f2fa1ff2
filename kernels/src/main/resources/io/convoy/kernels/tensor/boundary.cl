// Moves rows between the host's plain arrays and device tensors. Two strides describe the plain
// side, which has its channels first or last.
//
// A work-item moves up to SPAN channels, a whole cache line of the tensor, of RUN pixels.
//
// IMPORTS   the direction. A driver would compile both kernels, and most programs need only one
// PLAIN     float, uchar or char
// PLANAR    the tensor is unpadded planes too, and `pitch` is from one row to the next

#include "common/vectors.cl"

#include "common/transpose.cl"

#define PLAIN_PARAMETERS \
  REGION(plain), const int pixel_stride, const int channel_stride, const float zero_point, \
      const int pixels, const int channels

#define RUN_START ((long)get_global_id(0) * RUN)
#define RUN_END min(RUN_START + RUN, (long)pixels)

// Between planes and pixels a CPU moves squares of LANES pixels by LANES channels. The two
// functions for that return the first pixel that they left.
#define MOVES_SQUARES (ON_CPU && pixel_stride == 1)

typedef JOIN(PLAIN, LANES) plainv;
#define to_plainv JOIN(JOIN(convert_, PLAIN), LANES)

#if IMPORTS && !PLANAR

// `from` is the first of `planes` planes, of which it takes up to LANES.
OUT_OF_LINE long import_squares(__global const PLAIN *restrict from, const long channel_stride,
                                const int planes, const float zero_point,
                                __global output_t *restrict to, const long pitch, long pixel,
                                const long end) {
  KEEP_ROLLED for (; pixel + LANES <= end; pixel += LANES) {
    floatv square[LANES];
    UNROLL for (int i = 0; i < LANES; i++) {
      __global const PLAIN *line = from + pixel + i * channel_stride;
      square[i] = i < planes ? to_floatv(UNALIGNED(plainv, line)) - zero_point : 0.0f;
    }
    transpose(square);
    UNROLL for (int i = 0; i < LANES; i++) { store_output(square[i], to + (pixel + i) * pitch); }
  }
  return pixel;
}

// Rows of one shape may lie anywhere in a batch. Unless it is null, `starts` holds their offsets in
// words, from entry `first_start` on.
__kernel WORK_GROUP(USUAL_ITEMS) void import_rows(PLAIN_PARAMETERS,
                                                  __global const uint *restrict starts,
                                                  const int first_start, REGION(output),
                                                  const int pitch) {
  if (ON_CPU && RUN_START >= pixels) { return; }
  const int first = get_global_id(1) * SPAN, row = get_global_id(2);
  const long start =
      starts ? starts[first_start + row] * (4L / sizeof(PLAIN)) : (long)row * pixels * channels;
  for (int channel = first; channel < min(first + SPAN, pitch); channel += LANES) {
    __global const PLAIN *from = START_OF(plain, PLAIN) + start;
    __global output_t *to = START_OF(output, output_t) + (long)row * pixels * pitch + channel;
    long pixel = RUN_START;
    if (MOVES_SQUARES) {
      pixel = import_squares(from + (long)channel * channel_stride, channel_stride,
                             channels - channel, zero_point, to, pitch, pixel, RUN_END);
    }
    KEEP_ROLLED for (; pixel < RUN_END; pixel++) {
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

#elif !PLANAR

OUT_OF_LINE long export_squares(__global const input_t *restrict from, const long pitch,
                                const float zero_point, __global PLAIN *restrict to,
                                const long channel_stride, const int planes, long pixel,
                                const long end) {
  KEEP_ROLLED for (; pixel + LANES <= end; pixel += LANES) {
    floatv square[LANES];
    UNROLL for (int i = 0; i < LANES; i++) {
      square[i] = load_input(from + (pixel + i) * pitch) + zero_point;
    }
    transpose(square);
    UNROLL for (int i = 0; i < LANES; i++) {
      if (i < planes) { UNALIGNED(plainv, to + pixel + i * channel_stride) = to_plainv(square[i]); }
    }
  }
  return pixel;
}

__kernel WORK_GROUP(USUAL_ITEMS) void export_rows(PLAIN_PARAMETERS, REGION(input),
                                                  const int pitch) {
  if (ON_CPU && RUN_START >= pixels) { return; }
  const int first = get_global_id(1) * SPAN, row = get_global_id(2);
  for (int channel = first; channel < min(first + SPAN, channels); channel += LANES) {
    __global const input_t *from = START_OF(input, input_t) + (long)row * pixels * pitch + channel;
    __global PLAIN *to = START_OF(plain, PLAIN) + (long)row * pixels * channels;
    long pixel = RUN_START;
    if (MOVES_SQUARES) {
      pixel = export_squares(from, pitch, zero_point, to + (long)channel * channel_stride,
                             channel_stride, channels - channel, pixel, RUN_END);
    }
    KEEP_ROLLED for (; pixel < RUN_END; pixel++) {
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

#elif IMPORTS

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

#else

__kernel WORK_GROUP(USUAL_ITEMS) void export_rows(PLAIN_PARAMETERS, REGION(input),
                                                  const int pitch) {
  const int first = get_global_id(0) * LANES, row = get_global_id(2), size = pixels * channels;
  for (int i = first; i < min(first + LANES, size); i++) {
    START_OF(plain, PLAIN)
    [(long)row * size + i] = load_input_lane(START_OF(input, input_t) + (long)row * pitch + i);
  }
}

#endif
