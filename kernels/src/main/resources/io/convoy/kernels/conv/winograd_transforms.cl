// The transforms of Winograd convolution. Between them, the matrix core multiplies each point of
// each tile across the channels. Intermediates are fp32, laid out as [tile][point][depth].
//
// Along each axis, TILE outputs of a kernel of KERNEL taps need POINTS = TILE + KERNEL - 1 inputs.
// WinogradForm supplies the matrices. Loops over them unroll, so their zeros cost nothing.
//
// TILE_Y, TILE_X, KERNEL_Y, KERNEL_X
// INPUT_MATRIX_*, FILTER_MATRIX_*, OUTPUT_MATRIX_*    row-major, for * in Y and X

#define POINTS_Y (TILE_Y + KERNEL_Y - 1)
#define POINTS_X (TILE_X + KERNEL_X - 1)

// Declares result[OUT_Y][OUT_X] = MATRIX_Y * source[IN_Y][IN_X] * transpose(MATRIX_X).
// The sums start from -0, the one value whose addition a compiler may drop.
#define TRANSFORM(type, result, source, MATRIX, OUT_Y, OUT_X, IN_Y, IN_X) \
  type result[OUT_Y][OUT_X]; \
  { \
    const float down[OUT_Y * IN_Y] = {MATRIX##_Y}, across[OUT_X * IN_X] = {MATRIX##_X}; \
    type halfway[IN_Y][OUT_X]; \
    UNROLL for (int y = 0; y < IN_Y; y++) UNROLL \
      for (int x = 0; x < OUT_X; x++) { \
        halfway[y][x] = -0.0f; \
        UNROLL for (int k = 0; k < IN_X; k++) \
          if (across[x * IN_X + k] != 0.0f) { \
            halfway[y][x] += across[x * IN_X + k] * source[y][k]; \
          } \
      } \
    UNROLL for (int x = 0; x < OUT_X; x++) UNROLL \
      for (int y = 0; y < OUT_Y; y++) { \
        result[y][x] = -0.0f; \
        UNROLL for (int k = 0; k < IN_Y; k++) \
          if (down[y * IN_Y + k] != 0.0f) { result[y][x] += down[y * IN_Y + k] * halfway[k][x]; } \
      } \
  }

#define FOR_GRID(y, x, HEIGHT, WIDTH) \
  UNROLL for (int y = 0; y < HEIGHT; y++) UNROLL \
    for (int x = 0; x < WIDTH; x++)

#define TILING_PARAMETERS \
  REGION(input), const int input_pitch, const int input_height, const int input_width, \
      const int pad_top, const int pad_left, const int output_height, const int output_width, \
      const int input_lanes, const int output_lanes

typedef struct {
  __global const input_t *input;
  int pitch, height, width, pad_top, pad_left, output_height, output_width;
} Tiling;

#define TILING_FROM_PARAMETERS \
  {START_OF(input, input_t), \
   input_pitch, \
   input_height, \
   input_width, \
   pad_top, \
   pad_left, \
   output_height, \
   output_width}

// The first output pixel of a tile.
typedef struct {
  int image, y, x;
} Corner;

// Tiles are counted across the batch.
INLINE Corner corner_of(const Tiling *t, const uint tile) {
  const uint across = (t->output_width + TILE_X - 1) / TILE_X;
  const uint down = (t->output_height + TILE_Y - 1) / TILE_Y, band = tile / across;
  const Corner corner = {band / down, band % down * TILE_Y, tile % across * TILE_X};
  return corner;
}

// Transforms LANES channels of a tile's input into `points`, which are `stride` floats apart.
INLINE void transform_patch(const Tiling *t, const Corner corner, const int channel,
                            __global float *points, const int stride) {
  const int top = corner.y - t->pad_top, left = corner.x - t->pad_left;
  __global const input_t *first =
      t->input + channel + (((long)corner.image * t->height + top) * t->width + left) * t->pitch;
  floatv patch[POINTS_Y][POINTS_X];
  FOR_GRID(y, x, POINTS_Y, POINTS_X) {
    const bool inside = (uint)(top + y) < (uint)t->height & (uint)(left + x) < (uint)t->width;
    patch[y][x] = load_input_if(inside, first + (long)(y * t->width + x) * t->pitch);
  }
  TRANSFORM(floatv, result, patch, INPUT_MATRIX, POINTS_Y, POINTS_X, POINTS_Y, POINTS_X)
  FOR_GRID(y, x, POINTS_Y, POINTS_X) {
    *(__global floatv *)(points + (y * POINTS_X + x) * stride) = result[y][x];
  }
}

// Transforms LANES channels of a tile's products back, and stores its output pixels.
INLINE void finish_tile(const Tiling *t, const Epilogue *e, const Corner corner, const int channel,
                        __global const float *points, const int stride) {
  floatv products[POINTS_Y][POINTS_X];
  FOR_GRID(y, x, POINTS_Y, POINTS_X) {
    products[y][x] = load_floats(points + (y * POINTS_X + x) * stride);
  }
  TRANSFORM(floatv, result, products, OUTPUT_MATRIX, TILE_Y, TILE_X, POINTS_Y, POINTS_X)
  const floatv bias = bias_at(e, channel);
  const int first_pixel = (corner.image * t->output_height + corner.y) * t->output_width + corner.x;
  FOR_GRID(y, x, TILE_Y, TILE_X) {
    if (corner.y + y < t->output_height && corner.x + x < t->output_width) {
      finish(e, result[y][x] + bias, first_pixel + y * t->output_width + x, channel);
    }
  }
}

// From [group][tap][in_group] to [point][size], where `in_group` is a group's channels times its
// filters, and `size` that of all the groups.
__kernel WORK_GROUP(USUAL_ITEMS) void transform_filters(__global const float *restrict taps,
                                                        const int size, const int in_group,
                                                        __global float *restrict points) {
  const long id = get_global_id(0);
  if (id >= size) { return; }
  float filter[KERNEL_Y][KERNEL_X];
  const int within = (int)id % in_group;
  __global const float *first = taps + (id - within) * KERNEL_Y * KERNEL_X + within;
  FOR_GRID(y, x, KERNEL_Y, KERNEL_X) { filter[y][x] = first[(long)(y * KERNEL_X + x) * in_group]; }
  TRANSFORM(float, result, filter, FILTER_MATRIX, POINTS_Y, POINTS_X, KERNEL_Y, KERNEL_X)
  FOR_GRID(y, x, POINTS_Y, POINTS_X) {
    points[(long)(y * POINTS_X + x) * size + id] = result[y][x];
  }
}
