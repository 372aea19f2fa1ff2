// Winograd convolution's three transforms. Between them, the matrix core multiplies each point of
// each tile across the channels. Intermediates are fp32, laid out as [tile][point][depth].
//
// Along each axis, TILE outputs of a kernel of KERNEL taps need POINTS = TILE + KERNEL - 1 inputs.
// WinogradForm supplies the matrices. Loops over them unroll, so their zeros cost nothing.
//
// TILE_Y, TILE_X, KERNEL_Y, KERNEL_X
// INPUT_MATRIX_*, FILTER_MATRIX_*, OUTPUT_MATRIX_*    row-major, for * in Y and X

#include "common/epilogue.cl"

#define POINTS_Y (TILE_Y + KERNEL_Y - 1)
#define POINTS_X (TILE_X + KERNEL_X - 1)

// Declares result[OUT_Y][OUT_X] = MATRIX_Y * source[IN_Y][IN_X] * transpose(MATRIX_X).
// The sums start from -0, the one value whose addition a compiler may drop.
#define TRANSFORM(type, result, source, MATRIX, OUT_Y, OUT_X, IN_Y, IN_X)                          \
  type result[OUT_Y][OUT_X];                                                                       \
  {                                                                                                \
    const float down[OUT_Y * IN_Y] = {MATRIX##_Y}, across[OUT_X * IN_X] = {MATRIX##_X};            \
    type halfway[IN_Y][OUT_X];                                                                     \
    UNROLL for (int y = 0; y < IN_Y; y++) UNROLL for (int x = 0; x < OUT_X; x++) {                 \
      halfway[y][x] = -0.0f;                                                                       \
      UNROLL for (int k = 0; k < IN_X; k++) if (across[x * IN_X + k] != 0.0f) {                    \
        halfway[y][x] += across[x * IN_X + k] * source[y][k];                                      \
      }                                                                                            \
    }                                                                                              \
    UNROLL for (int x = 0; x < OUT_X; x++) UNROLL for (int y = 0; y < OUT_Y; y++) {                \
      result[y][x] = -0.0f;                                                                        \
      UNROLL for (int k = 0; k < IN_Y; k++) if (down[y * IN_Y + k] != 0.0f) {                      \
        result[y][x] += down[y * IN_Y + k] * halfway[k][x];                                        \
      }                                                                                            \
    }                                                                                              \
  }

#define FOR_GRID(y, x, HEIGHT, WIDTH)                                                              \
  UNROLL for (int y = 0; y < HEIGHT; y++) UNROLL for (int x = 0; x < WIDTH; x++)

// A launch covers `tiles` tiles from `first_tile` on, counted across the batch.
#define TILING_PARAMETERS                                                                          \
  const int output_height, const int output_width, const int first_tile, const int tiles,          \
      const int depth, const int tile_pitch

typedef struct {
  int index, image, y, x, channel;
} Tile;

INLINE Tile tile_of_work_item(TILING_PARAMETERS) {
  const uint id = get_global_id(0), vectors = depth / LANES, index = id / vectors;
  const uint across = (output_width + TILE_X - 1) / TILE_X;
  const uint down = (output_height + TILE_Y - 1) / TILE_Y, band = (first_tile + index) / across;
  const Tile tile = {index, band / down, band % down * TILE_Y,
                     (first_tile + index) % across * TILE_X, id % vectors * LANES};
  return tile;
}

#define THIS_TILE tile_of_work_item(output_height, output_width, first_tile, tiles, depth, tile_pitch)

// From [tap][size] to [point][size], where size is channels times filters.
__kernel WORK_GROUP(64) void transform_filters(__global const float *restrict taps,
                                               const int size, __global float *restrict points) {
  const long id = get_global_id(0);
  if (id >= size) {
    return;
  }
  float filter[KERNEL_Y][KERNEL_X];
  FOR_GRID(y, x, KERNEL_Y, KERNEL_X) { filter[y][x] = taps[(long)(y * KERNEL_X + x) * size + id]; }
  TRANSFORM(float, result, filter, FILTER_MATRIX, POINTS_Y, POINTS_X, KERNEL_Y, KERNEL_X)
  FOR_GRID(y, x, POINTS_Y, POINTS_X) { points[(long)(y * POINTS_X + x) * size + id] = result[y][x]; }
}

__kernel WORK_GROUP(64) void transform_input(TILING_PARAMETERS, REGION(points), REGION(input),
                                             const int input_pitch, const int input_height,
                                             const int input_width, const int pad_top,
                                             const int pad_left) {
  const Tile tile = THIS_TILE;
  if (tile.index >= tiles) {
    return;
  }
  const int top = tile.y - pad_top, left = tile.x - pad_left;
  __global const input_t *corner =
      START_OF(input, input_t) + tile.channel +
      (((long)tile.image * input_height + top) * input_width + left) * input_pitch;
  floatv patch[POINTS_Y][POINTS_X];
  FOR_GRID(y, x, POINTS_Y, POINTS_X) {
    const bool inside = (uint)(top + y) < (uint)input_height & (uint)(left + x) < (uint)input_width;
    patch[y][x] = load_input_if(inside, corner + (long)(y * input_width + x) * input_pitch);
  }
  TRANSFORM(floatv, result, patch, INPUT_MATRIX, POINTS_Y, POINTS_X, POINTS_Y, POINTS_X)
  __global float *points = START_OF(points, float) + (long)tile.index * tile_pitch + tile.channel;
  FOR_GRID(y, x, POINTS_Y, POINTS_X) {
    *(__global floatv *)(points + (y * POINTS_X + x) * depth) = result[y][x];
  }
}

__kernel WORK_GROUP(64) void transform_output(TILING_PARAMETERS, REGION(points),
                                              EPILOGUE_PARAMETERS) {
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const Tile tile = THIS_TILE;
  if (tile.index >= tiles) {
    return;
  }
  __global const float *points =
      START_OF(points, float) + (long)tile.index * tile_pitch + tile.channel;
  floatv products[POINTS_Y][POINTS_X];
  FOR_GRID(y, x, POINTS_Y, POINTS_X) {
    products[y][x] = load_floats(points + (y * POINTS_X + x) * depth);
  }
  TRANSFORM(floatv, result, products, OUTPUT_MATRIX, TILE_Y, TILE_X, POINTS_Y, POINTS_X)
  const floatv offset = bias_at(&epilogue, tile.channel);
  const int first_pixel = (tile.image * output_height + tile.y) * output_width + tile.x;
  FOR_GRID(y, x, TILE_Y, TILE_X) {
    if (tile.y + y < output_height && tile.x + x < output_width) {
      finish(&epilogue, result[y][x] + offset, first_pixel + y * output_width + x, tile.channel);
    }
  }
}
