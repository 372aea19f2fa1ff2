// Resizes, crops and normalises 8-bit images of mixed sizes into tensors of one size. The resize
// equals Pillow's: 22-bit fixed point, across and then down, rounded to 8 bits after each pass.
//
// A row holds a Source, a filter for each output column and then for each output row, and the
// pixels. A filter is its first source position, its length (0 in a border) and its weights.

#include "common/vectors.cl"

#define WEIGHT_BITS 22

typedef struct {
  int line_bytes, pixel_bytes;
  int channel_offsets[3];
  int filter_words_x, filter_words_y;
  int border;
} Source;

INLINE int3 to_level(const int3 sum) {
  return clamp((sum + (1 << (WEIGHT_BITS - 1))) >> WEIGHT_BITS, (int3)0, (int3)255);
}

__kernel WORK_GROUP(64) void preprocess(REGION(input), __global const uint *restrict starts,
                                        const int first_start, REGION(output), const int height,
                                        const int width, const int channels,
                                        __global const float4 *restrict scale_and_shift) {
  const int pixel = get_global_id(0), row = get_global_id(1);
  if (pixel >= height * width) { return; }
  __global const Source *source =
      (__global const Source *)(START_OF(input, char) + starts[first_start + row]);
  __global const int *filters_x = (__global const int *)(source + 1);
  __global const int *filters_y = filters_x + width * source->filter_words_x;
  __global const uchar *pixels =
      (__global const uchar *)(filters_y + height * source->filter_words_y);
  __global const int *across = filters_x + pixel % width * source->filter_words_x;
  __global const int *down = filters_y + pixel / width * source->filter_words_y;
  const int3 offsets = vload3(0, source->channel_offsets);

  int3 sum = 0;
  for (int i = 0; i < down[1]; i++) {
    __global const uchar *from =
        pixels + (long)(down[0] + i) * source->line_bytes + across[0] * source->pixel_bytes;
    int3 line = 0;
    for (int j = 0; j < across[1]; j++, from += source->pixel_bytes) {
      int3 colour = (int3)(from[offsets.x], from[offsets.y], from[offsets.z]);
      if (channels == 1) {
        colour = (colour.x * 19595 + colour.y * 38470 + colour.z * 7471 + 0x8000) >> 16; // BT.601.
      }
      line += colour * across[2 + j];
    }
    sum += to_level(line) * down[2 + i];
  }
  const int3 level = across[1] > 0 && down[1] > 0 ? to_level(sum) : (int3)source->border;
  const float4 value = convert_float4((int4)(level, 0)) * scale_and_shift[0] + scale_and_shift[1];
  store_output(value, START_OF(output, output_t) + ((long)row * height * width + pixel) * 4);
}
