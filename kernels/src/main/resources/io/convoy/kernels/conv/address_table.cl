// Fills the address table of an indirect convolution, once for each row shape.
//
// The table is separable, so it stays small for any image: [output y][ky] holds the index of an
// input row's first pixel, [output x][kx] a column, and their sum is the pixel that the tap reads.
// A negative sum means padding. Zeros follow, for inner loops that read padding through a pointer.
#include "common/vectors.cl"

// Below minus any pixel index, and safe to add twice.
#define PADDING (-(1 << 30))

#define AXIS_PARAMETERS(axis) \
  const int axis##_input, const int axis##_output, const int axis##_kernel, \
      const int axis##_stride, const int axis##_dilation, const int axis##_padding
#define AXIS_ARGUMENTS(axis) \
  axis##_input, axis##_output, axis##_kernel, axis##_stride, axis##_dilation, axis##_padding

INLINE int entry(const int index, const int transposed, const int scale, AXIS_PARAMETERS(a)) {
  const int position = index / a_kernel, reach = index % a_kernel * a_dilation;
  long source = (long)position * a_stride - a_padding + reach;
  if (transposed) {
    const int spread = position + a_padding - reach;
    source = spread % a_stride == 0 ? spread / a_stride : -1;
  }
  return source >= 0 && source < a_input ? source * scale : PADDING;
}

__kernel WORK_GROUP(USUAL_ITEMS) void fill_address_table(const int length, const int transposed,
                                                         AXIS_PARAMETERS(y), AXIS_PARAMETERS(x),
                                                         __global int *restrict table) {
  const int id = get_global_id(0), row_entries = y_output * y_kernel;
  if (id < row_entries) {
    table[id] = entry(id, transposed, x_input, AXIS_ARGUMENTS(y));
  } else if (id < row_entries + x_output * x_kernel) {
    table[id] = entry(id - row_entries, transposed, 1, AXIS_ARGUMENTS(x));
  } else if (id < length) {
    table[id] = 0;
  }
}
