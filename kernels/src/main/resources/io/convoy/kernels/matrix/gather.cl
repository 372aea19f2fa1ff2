// The left operand of a convolution's matrix product, read in place from the input tensor.
//
// Row m of that matrix is an output pixel, counted across the batch. Its columns are the kernel's
// taps, each `depth` channels deep. The address table (conv/address_table.cl) says which input
// pixel a tap reads.
//
// GATHER    0 when row m is simply input pixel m, and the table is not read

#define GATHER_PARAMETERS \
  REGION(input), const int input_pitch, const int input_pixels, \
      __global const int *restrict table, const int output_height, const int output_width, \
      const int kernel_height, const int kernel_width, const int depth

typedef struct {
  __global const int *rows, *columns;
  __global const float *zeros;
  int input_pixels, output_pixels, output_width, kernel_height, kernel_width, depth;
} Gather;

#define GATHER_FROM_PARAMETERS \
  {table, \
   table + output_height * kernel_height, \
   (__global const float *)table + output_height * kernel_height + output_width * kernel_width, \
   input_pixels, \
   output_height * output_width, \
   output_width, \
   kernel_height, \
   kernel_width, \
   depth}

// Where one matrix row finds its image and its entries in the table.
typedef struct {
  uint first_pixel, row_entries, column_entries;
} Window;

INLINE Window window_of(const Gather *g, const uint m) {
#if GATHER
  const uint image = m / (uint)g->output_pixels, within = m - image * g->output_pixels;
  const uint y = within / (uint)g->output_width, x = within - y * g->output_width;
  Window window = {image * g->input_pixels, y * g->kernel_height, x * g->kernel_width};
#if NVIDIA_PTX
  // Hides the products from the compiler, which would redo them in the inner loop.
  asm("" : "+r"(window.first_pixel), "+r"(window.row_entries), "+r"(window.column_entries));
#endif
#else
  const Window window = {m, 0, 0};
#endif
  return window;
}

INLINE __global const int *element(__global const int *array, const uint index) {
  return (__global const int *)offset_by(array, index, sizeof(int));
}

// The input pixel under a tap, or a negative number in the padding.
INLINE int pixel_at(const Gather *g, const Window *window, const int ky, const int kx) {
#if GATHER
  const int within = *element(g->rows + ky, window->row_entries) +
                     *element(g->columns + kx, window->column_entries);
  return within < 0 ? -1 : (int)window->first_pixel + within;
#else
  return window->first_pixel;
#endif
}

// A matrix column as tap and channel. It is past the last column once ky reaches kernel_height.
typedef struct {
  int ky, kx, channel;
} Cursor;

INLINE Cursor cursor_at(const Gather *g, const uint column) {
#if GATHER
  const uint tap = column / (uint)g->depth, ky = tap / (uint)g->kernel_width;
  const Cursor cursor = {ky, tap - ky * g->kernel_width, column - tap * g->depth};
#else
  const Cursor cursor = {column >= (uint)g->depth, 0, column};
#endif
  return cursor;
}

// Adds with carries, which spares the inner loop two divisions.
INLINE void advance(const Gather *g, Cursor *cursor, const Cursor *step) {
  cursor->channel += step->channel;
  const int next_tap = cursor->channel >= g->depth;
#if GATHER
  cursor->channel -= next_tap ? g->depth : 0;
  cursor->kx += step->kx + next_tap;
  const int next_row = cursor->kx >= g->kernel_width;
  cursor->kx -= next_row ? g->kernel_width : 0;
  cursor->ky += step->ky + next_row;
#else
  cursor->ky = next_tap;
#endif
}

INLINE int pixel_under(const Gather *g, const Window *window, const Cursor *cursor) {
  const int pixel = pixel_at(g, window, min(cursor->ky, g->kernel_height - 1), cursor->kx);
  return cursor->ky < g->kernel_height ? pixel : -1;
}
