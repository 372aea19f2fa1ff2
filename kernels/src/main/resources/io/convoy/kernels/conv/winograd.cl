// Winograd's input and output transforms as launches of their own, around the matrix core. Each
// covers `tiles` tiles from `first_tile` on, and a work-item takes LANES channels of one.

#include "common/epilogue.cl"
#include "conv/winograd_transforms.cl"

#define CHUNK_PARAMETERS const int first_tile, const int tiles, REGION(points), const int tile_pitch

__kernel WORK_GROUP(USUAL_ITEMS) void transform_input(TILING_PARAMETERS, CHUNK_PARAMETERS) {
  const Tiling tiling = TILING_FROM_PARAMETERS;
  const uint id = get_global_id(0), vectors = input_lanes / LANES;
  const int tile = id / vectors, channel = id % vectors * LANES;
  if (tile < tiles) {
    transform_patch(&tiling, corner_of(&tiling, first_tile + tile), channel,
                    START_OF(points, float) + (long)tile * tile_pitch + channel, input_lanes);
  }
}

__kernel WORK_GROUP(USUAL_ITEMS) void transform_output(TILING_PARAMETERS, CHUNK_PARAMETERS,
                                                       EPILOGUE_PARAMETERS) {
  const Tiling tiling = TILING_FROM_PARAMETERS;
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const uint id = get_global_id(0), vectors = output_lanes / LANES;
  const int tile = id / vectors, channel = id % vectors * LANES;
  if (tile < tiles) {
    finish_tile(&tiling, &epilogue, corner_of(&tiling, first_tile + tile), channel,
                START_OF(points, float) + (long)tile * tile_pitch + channel, output_lanes);
  }
}
