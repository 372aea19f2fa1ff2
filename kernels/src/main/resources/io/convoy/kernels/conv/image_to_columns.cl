// Writes out the gathered matrix for GEMM convolution: [row][set][set_width], the taps side by side
// with no padding between them.
//
// ALIGNED    `depth` is a multiple of LANES, so a vector never spans two taps

#include "common/vectors.cl"
#include "matrix/gather.cl"

__kernel WORK_GROUP(USUAL_ITEMS) void image_to_columns(GATHER_PARAMETERS, REGION(output),
                                                       const int first_row, const int rows,
                                                       const int set_width) {
  const Gather gather = GATHER_FROM_PARAMETERS;
  const uint id = get_global_id(0), vectors = set_width / LANES;
  const int row = id / vectors, column = id % vectors * LANES;
  const int set = get_global_id(1), sets = get_global_size(1);
  if (row >= rows) { return; }
  __global const input_t *input = START_OF(input, input_t) + set * depth;
  const Window window = window_of(&gather, first_row + row);
  Cursor cursor = cursor_at(&gather, column);
#if ALIGNED
  const long pixel = pixel_under(&gather, &window, &cursor);
  const floatv value = load_input_if(pixel >= 0, input + pixel * input_pitch + cursor.channel);
#else
  const Cursor next = {0, 0, 1};
  float lanes[LANES];
  UNROLL for (int i = 0; i < LANES; i++) {
    const long pixel = pixel_under(&gather, &window, &cursor);
    lanes[i] = pixel < 0 ? 0.0f : load_input_lane(input + pixel * input_pitch + cursor.channel);
    advance(&gather, &cursor, &next);
  }
  const floatv value = vloadv(0, lanes);
#endif
  store_output(value, START_OF(output, output_t) + ((long)row * sets + set) * set_width + column);
}
