// Depthwise convolution specialised for one small kernel and stride. A work-item computes LANES
// channels of a patch of output pixels, and loads each input pixel of the patch only once. Weights
// are [tap][depth] in fp32.
//
// KERNEL_HEIGHT, KERNEL_WIDTH, STRIDE_Y, STRIDE_X
// PATCH_HEIGHT, PATCH_WIDTH    output pixels for each work-item
// ITEMS                        work-group size
// ALL_CHANNELS                 a work-item goes through all channels of its patch, as suits a CPU

#include "common/epilogue.cl"

#define SPAN_HEIGHT ((PATCH_HEIGHT - 1) * STRIDE_Y + KERNEL_HEIGHT)
#define SPAN_WIDTH ((PATCH_WIDTH - 1) * STRIDE_X + KERNEL_WIDTH)

typedef struct {
  __global const input_t
      *corner; // The input pixel at `top` and `left`, which may be in the padding.
  int pitch, height, width, top, left;
  int first_pixel, output_width, lines, columns; // Of the output; the last two may overhang.
} Patch;

// `whole` is a constant, true if neither the patch nor its input reaches an edge.
INLINE void convolve_patch(const Patch *p, __global const float *restrict weights, const int depth,
                           const Epilogue *e, const int channel, const bool whole) {
  floatv taps[KERNEL_HEIGHT * KERNEL_WIDTH];
  UNROLL for (int t = 0; t < KERNEL_HEIGHT * KERNEL_WIDTH && !ALL_CHANNELS; t++) {
    taps[t] = load_floats(weights + t * depth + channel);
  }
  floatv sums[PATCH_HEIGHT][PATCH_WIDTH];
  UNROLL for (int i = 0; i < PATCH_HEIGHT; i++) {
    UNROLL for (int j = 0; j < PATCH_WIDTH; j++) { sums[i][j] = -0.0f; }
  }

  UNROLL for (int y = 0; y < SPAN_HEIGHT; y++) {
    // A CPU has registers for only the taps that are in use.
    UNROLL for (int t = y * KERNEL_WIDTH; t < (y + 1) * KERNEL_WIDTH; t++) {
      if (ALL_CHANNELS && y < KERNEL_HEIGHT) {
        taps[t] = load_floats(weights + t * depth + channel);
      }
    }
    UNROLL for (int x = 0; x < SPAN_WIDTH; x++) {
      const bool inside =
          whole | ((uint)(p->top + y) < (uint)p->height & (uint)(p->left + x) < (uint)p->width);
      const floatv value = load_input_if(
          inside, (__global const input_t *)offset_by(p->corner + channel, y * p->width + x,
                                                      p->pitch * sizeof(input_t)));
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

  const totalv offset = bias_at(e, channel);
  UNROLL for (int i = 0; i < PATCH_HEIGHT; i++) {
    UNROLL for (int j = 0; j < PATCH_WIDTH; j++) {
      if (whole || (i < p->lines && j < p->columns)) {
        finish(e, to_totalv(sums[i][j]) + offset, p->first_pixel + i * p->output_width + j,
               channel);
      }
    }
  }
}

__kernel WORK_GROUP(ITEMS) void depthwise(REGION(input), const int input_pitch,
                                          const int input_height, const int input_width,
                                          const int output_height, const int output_width,
                                          const int pad_top, const int pad_left, const int depth,
                                          __global const float *restrict weights, const int images,
                                          EPILOGUE_PARAMETERS) {
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const uint vectors = ALL_CHANNELS ? 1 : depth / LANES;
  const uint across = (output_width + PATCH_WIDTH - 1) / PATCH_WIDTH;
  const uint down = (output_height + PATCH_HEIGHT - 1) / PATCH_HEIGHT;
  const uint id = get_global_id(0), number = id / vectors, band = number / across;
  const int image = band / down;
  if (image >= images) { return; }

  const int y = band % down * PATCH_HEIGHT, x = number % across * PATCH_WIDTH;
  const int top = y * STRIDE_Y - pad_top, left = x * STRIDE_X - pad_left;
  const long corner = ((long)image * input_height + top) * input_width + left;
  const Patch patch = {START_OF(input, input_t) + corner * input_pitch,
                       input_pitch,
                       input_height,
                       input_width,
                       top,
                       left,
                       (image * output_height + y) * output_width + x,
                       output_width,
                       output_height - y,
                       output_width - x};
#if ALL_CHANNELS
  int channel = 0;
  if (CHEAP_EPILOGUE && min(top, left) >= 0 && top + SPAN_HEIGHT <= input_height &&
      left + SPAN_WIDTH <= input_width && patch.lines >= PATCH_HEIGHT &&
      patch.columns >= PATCH_WIDTH) {
    Epilogue unpadded = epilogue;
    unpadded.channels = INT_MAX;
    KEEP_ROLLED for (; channel + LANES <= output_channels; channel += LANES) {
      convolve_patch(&patch, weights, depth, &unpadded, channel, true);
    }
  }
  KEEP_ROLLED for (; channel < depth; channel += LANES) {
    convolve_patch(&patch, weights, depth, &epilogue, channel, false);
  }
#else
  convolve_patch(&patch, weights, depth, &epilogue, id % vectors * LANES, false);
#endif
}
