// Winograd convolution on a CPU in one launch. Each work-item takes `block` tiles at a time through
// both transforms and the product, so that the intermediates never leave its core's cache.
//
// Its share of the workspace is `block` tiles of input points, then as many of products. A layer's
// groups form `sets`, as in matrix/product.cl, and those take their turns at that memory.

#include "matrix/cpu_tile.cl"

#include "conv/winograd_transforms.cl"

// `count` tiles from `first` on, and the points of each for one set's `depth` and `columns`.
typedef struct {
  int first, count, patch_pitch, product_pitch, set, sets, depth, columns;
  __global float *patches, *products;
} Tiles;

// A set's channels lie too far apart for the hardware to see the next set's coming.
INLINE void request_next_set(const Tiles *t, __global const float *tensor, const int height,
                             const int width, const long pitch, const Corner corner,
                             const int lanes) {
  if (t->set + 1 == t->sets) { return; }
  const long first = ((long)corner.image * height + corner.y) * width + corner.x;
  FOR_GRID(y, x, TILE_Y, TILE_X) {
    request_line(tensor + (first + y * width + x) * pitch + (t->set + 1) * lanes);
  }
}

OUT_OF_LINE void transform_tiles(const Tiles t, const Tiling tiling) {
  for (int i = 0; i < t.count; i++) {
    const Corner corner = corner_of(&tiling, t.first + i);
    request_next_set(&t, tiling.input, tiling.height, tiling.width, tiling.pitch, corner, t.depth);
    for (int channel = 0; channel < t.depth; channel += LANES) {
      transform_patch(&tiling, corner, t.set * t.depth + channel,
                      t.patches + i * t.patch_pitch + channel, t.depth);
    }
  }
}

OUT_OF_LINE void multiply_points(const Tiles t, __global const simd *restrict weights,
                                 const int panels) {
  const Gather rows = {0, 0, 0, 1, 1, 1, 1, 1, t.depth};
  for (int point = 0; point < POINTS_Y * POINTS_X; point++) {
    __global const simd *panel = weights + (point * t.sets + t.set) * panels * t.depth * REGISTERS;
    for (int p = 0; p < panels; p++, panel += t.depth * REGISTERS) {
      for (int m = 0; m < t.count; m += TILE_M) {
        Window windows[TILE_M];
        UNROLL for (int i = 0; i < TILE_M; i++) {
          windows[i] = window_of(&rows, min(m + i, t.count - 1));
        }
        simd totals[TILE_M][REGISTERS];
        multiply_tile(&rows, windows, t.patches + point * t.depth, t.patch_pitch, false, panel,
                      totals);
        __global float *to = t.products + m * t.product_pitch + point * t.columns + p * TILE_N;
        UNROLL for (int n = 0; n < TILE_N; n += LANES) {
          if (p * TILE_N + n < t.columns) {
            UNROLL for (int i = 0; i < TILE_M; i++) {
              *(__global floatv *)(to + i * t.product_pitch + n) =
                  *(floatv *)((float *)totals[i] + n);
            }
          }
        }
      }
    }
  }
}

OUT_OF_LINE void finish_tiles(const Tiles t, const Tiling tiling, const Epilogue epilogue) {
  for (int i = 0; i < t.count; i++) {
    const Corner corner = corner_of(&tiling, t.first + i);
    request_next_set(&t, epilogue.output, tiling.output_height, tiling.output_width, epilogue.pitch,
                     corner, t.columns);
    for (int channel = 0; channel < t.columns; channel += LANES) {
      finish_tile(&tiling, &epilogue, corner, t.set * t.columns + channel,
                  t.products + i * t.product_pitch + channel, t.columns);
    }
  }
}

__kernel WORK_GROUP(1) void convolve(TILING_PARAMETERS, __global const simd *restrict weights,
                                     const int sets, const int panels, const int tiles,
                                     const int block, REGION(workspace), const int patch_pitch,
                                     const int product_pitch, EPILOGUE_PARAMETERS) {
  const Tiling tiling = TILING_FROM_PARAMETERS;
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const long worker = get_group_id(0), workers = get_num_groups(0);
  __global float *patches =
      START_OF(workspace, float) + worker * block * (patch_pitch + product_pitch);

  const long units = (tiles + TILE_M - 1) / TILE_M;
  const int end = min((long)tiles, units * (worker + 1) / workers * TILE_M);
  for (int first = units * worker / workers * TILE_M; first < end; first += block) {
    for (int set = 0; set < sets; set++) {
      const Tiles some = {.first = first,
                          .count = min(block, end - first),
                          .patch_pitch = patch_pitch,
                          .product_pitch = product_pitch,
                          .set = set,
                          .sets = sets,
                          .depth = input_lanes / sets,
                          .columns = output_lanes / sets,
                          .patches = patches,
                          .products = patches + block * patch_pitch};
      transform_tiles(some, tiling);
      multiply_points(some, weights, panels);
      finish_tiles(some, tiling, epilogue);
    }
  }
}
