// Depthwise convolution specialised for one small kernel and stride. A work-item computes LANES
// channels of a patch of output pixels, and loads each input pixel of the patch only once. Weights
// are [tap][depth] in fp32.
//
// KERNEL_HEIGHT, KERNEL_WIDTH, STRIDE_Y, STRIDE_X
// PATCH_HEIGHT, PATCH_WIDTH    output pixels for each work-item
// ITEMS                        work-group size

#include "common/epilogue.cl"

#define SPAN_HEIGHT ((PATCH_HEIGHT - 1) * STRIDE_Y + KERNEL_HEIGHT)
#define SPAN_WIDTH ((PATCH_WIDTH - 1) * STRIDE_X + KERNEL_WIDTH)

__kernel WORK_GROUP(ITEMS) void depthwise(REGION(input), const int input_pitch,
                                          const int input_height, const int input_width,
                                          const int output_height, const int output_width,
                                          const int pad_top, const int pad_left, const int depth,
                                          __global const float *restrict weights, const int images,
                                          EPILOGUE_PARAMETERS) {
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const uint vectors = depth / LANES;
  const uint across = (output_width + PATCH_WIDTH - 1) / PATCH_WIDTH;
  const uint down = (output_height + PATCH_HEIGHT - 1) / PATCH_HEIGHT;
  const uint id = get_global_id(0), patch = id / vectors, band = patch / across;
  const int image = band / down, channel = id % vectors * LANES;
  if (image >= images) { return; }
  const int first_y = band % down * PATCH_HEIGHT, first_x = patch % across * PATCH_WIDTH;
  const int top = first_y * STRIDE_Y - pad_top, left = first_x * STRIDE_X - pad_left;
  __global const input_t *corner =
      START_OF(input, input_t) + channel +
      (((long)image * input_height + top) * input_width + left) * input_pitch;

  floatv taps[KERNEL_HEIGHT * KERNEL_WIDTH];
  UNROLL for (int t = 0; t < KERNEL_HEIGHT * KERNEL_WIDTH; t++) {
    taps[t] = load_floats(weights + t * depth + channel);
  }
  floatv sums[PATCH_HEIGHT][PATCH_WIDTH];
  UNROLL for (int i = 0; i < PATCH_HEIGHT; i++) {
    UNROLL for (int j = 0; j < PATCH_WIDTH; j++) { sums[i][j] = 0.0f; }
  }

  UNROLL for (int y = 0; y < SPAN_HEIGHT; y++) {
    UNROLL for (int x = 0; x < SPAN_WIDTH; x++) {
      const bool inside =
          (uint)(top + y) < (uint)input_height & (uint)(left + x) < (uint)input_width;
      const floatv value =
          load_input_if(inside, (__global const input_t *)offset_by(corner, y * input_width + x,
                                                                    input_pitch * sizeof(input_t)));
      UNROLL for (int i = 0; i < PATCH_HEIGHT; i++) {
        UNROLL for (int j = 0; j < PATCH_WIDTH; j++) {
          const int ky = y - i * STRIDE_Y, kx = x - j * STRIDE_X;
          if (ky >= 0 && ky < KERNEL_HEIGHT && kx >= 0 && kx < KERNEL_WIDTH) {
            sums[i][j] += value * taps[ky * KERNEL_WIDTH + kx];
          }
        }
      }
    }
  }

  const totalv offset = bias_at(&epilogue, channel);
  const int first_pixel = (image * output_height + first_y) * output_width + first_x;
  UNROLL for (int i = 0; i < PATCH_HEIGHT; i++) {
    UNROLL for (int j = 0; j < PATCH_WIDTH; j++) {
      if (first_y + i < output_height && first_x + j < output_width) {
        finish(&epilogue, to_totalv(sums[i][j]) + offset, first_pixel + i * output_width + j,
               channel);
      }
    }
  }
}
