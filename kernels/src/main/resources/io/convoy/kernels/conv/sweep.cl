// A small window that moves over an image: a depthwise filter's, or a pool's.
//
// KERNEL_HEIGHT, KERNEL_WIDTH, STRIDE_Y, STRIDE_X, DILATION_Y, DILATION_X

#define SWEEP_PARAMETERS \
  const int sweep_height, const int sweep_width, const int result_height, const int result_width, \
      const int pad_top, const int pad_left, const int filters, \
      __global const float *restrict taps, const int images

typedef struct {
  int height, width, output_height, output_width, pad_top, pad_left;
} Sweep;

#define SWEEP_FROM_PARAMETERS \
  {sweep_height, sweep_width, result_height, result_width, pad_top, pad_left}

// The input lines that some lines of the output read, and likewise for columns.
#define LINES_UNDER(lines) (((lines) - 1) * STRIDE_Y + (KERNEL_HEIGHT - 1) * DILATION_Y + 1)
#define COLUMNS_UNDER(columns) (((columns) - 1) * STRIDE_X + (KERNEL_WIDTH - 1) * DILATION_X + 1)

#ifdef PATCH_HEIGHT

// The first output pixel of a patch.
typedef struct {
  int image, y, x;
} Corner;

INLINE Corner corner_of_patch(const Sweep *s, const uint number) {
  const uint across = (s->output_width + PATCH_WIDTH - 1) / PATCH_WIDTH;
  const uint down = (s->output_height + PATCH_HEIGHT - 1) / PATCH_HEIGHT;
  const uint band = number / across;
  const Corner corner = {band / down, band % down * PATCH_HEIGHT, number % across * PATCH_WIDTH};
  return corner;
}

#endif
