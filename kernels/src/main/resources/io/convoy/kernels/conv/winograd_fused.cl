// Winograd convolution on a CPU in one launch. Each work-item takes `block` tiles at a time through
// both transforms and the product, so that the intermediates never leave its core's cache.
//
// Its share of the workspace is `block` tiles of input points, then as many of products.

#include "matrix/cpu_tile.cl"

#include "conv/winograd_transforms.cl"

__kernel WORK_GROUP(1) void convolve(TILING_PARAMETERS, __global const simd *restrict weights,
                                     const int panels, const int tiles, const int block,
                                     REGION(workspace), const int patch_pitch,
                                     const int product_pitch, EPILOGUE_PARAMETERS) {
  const Tiling tiling = TILING_FROM_PARAMETERS;
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const Gather rows = {0, 0, 0, 1, 1, 1, 1, 1, input_lanes};
  const long worker = get_group_id(0), workers = get_num_groups(0);
  __global float *patches =
      START_OF(workspace, float) + worker * block * (patch_pitch + product_pitch);
  __global float *products = patches + block * patch_pitch;

  const long units = (tiles + TILE_M - 1) / TILE_M;
  const int end = min((long)tiles, units * (worker + 1) / workers * TILE_M);
  for (int first = units * worker / workers * TILE_M; first < end; first += block) {
    const int count = min(block, end - first);
    for (int i = 0; i < count; i++) {
      const Corner corner = corner_of(&tiling, first + i);
      for (int channel = 0; channel < input_lanes; channel += LANES) {
        transform_patch(&tiling, corner, channel, patches + i * patch_pitch + channel, input_lanes);
      }
    }

    __global const simd *panel = weights;
    for (int point = 0; point < POINTS_Y * POINTS_X; point++) {
      for (int p = 0; p < panels; p++, panel += input_lanes * REGISTERS) {
        for (int m = 0; m < count; m += TILE_M) {
          Window windows[TILE_M];
          UNROLL for (int i = 0; i < TILE_M; i++) {
            windows[i] = window_of(&rows, min(m + i, count - 1));
          }
          simd totals[TILE_M][REGISTERS];
          multiply_tile(&rows, windows, patches + point * input_lanes, patch_pitch, false, panel,
                        totals);
          __global float *to = products + m * product_pitch + point * output_lanes + p * TILE_N;
          UNROLL for (int n = 0; n < TILE_N; n += LANES) {
            if (p * TILE_N + n < output_lanes) {
              UNROLL for (int i = 0; i < TILE_M; i++) {
                *(__global floatv *)(to + i * product_pitch + n) =
                    *(floatv *)((float *)totals[i] + n);
              }
            }
          }
        }
      }
    }

    for (int i = 0; i < count; i++) {
      const Corner corner = corner_of(&tiling, first + i);
      for (int channel = 0; channel < output_lanes; channel += LANES) {
        finish_tile(&tiling, &epilogue, corner, channel, products + i * product_pitch + channel,
                    output_lanes);
      }
    }
  }
}
