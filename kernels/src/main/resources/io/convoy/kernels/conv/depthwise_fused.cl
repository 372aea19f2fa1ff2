// A convolution and the depthwise one that follows it, on a CPU in one launch. A task is one panel
// of channels in a band of output lines. What lies between the two layers, the largest tensor of a
// mobile network, then never leaves a core's cache. Both epilogues are of one kind.
//
// A work-item's share of the workspace holds TILE_N channels of `band_pixels` pixels.

#include "matrix/cpu_block.cl"

#include "conv/strip_sums.cl"

OUT_OF_LINE void sweep_lines(const Sweep sweep, __global const float *between,
                             __global const float *restrict taps, const int filters,
                             const Epilogue epilogue, const int image, const int first_line,
                             const int end_line, const int channel, const int width) {
  for (int y = first_line; y < end_line; y++) {
    // As the inner loop, a panel's few channels would not repay the addresses set up for them.
    KEEP_ROLLED for (int own = channel; own < channel + width; own += LANES) {
      for (int x = 0; x < sweep.output_width; x += PATCH_WIDTH) {
        convolve_strip(&sweep, between, TILE_N, taps, filters, &epilogue, image, y, x, own);
      }
    }
  }
}

__kernel WORK_GROUP(1) void convolve(GATHER_PARAMETERS, __global const simd *restrict weights,
                                     const int panels, const int steps,
                                     __global const total_t *restrict first_bias,
                                     __global const int *restrict first_scaling,
                                     const float first_a, const float first_b, REGION(workspace),
                                     const int band_lines, const int band_pixels, SWEEP_PARAMETERS,
                                     EPILOGUE_PARAMETERS) {
  const Gather gather = GATHER_FROM_PARAMETERS;
  const Sweep sweep = SWEEP_FROM_PARAMETERS;
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const long worker = get_group_id(0), workers = get_num_groups(0);
  const int bands = (result_height + band_lines - 1) / band_lines;
  const long tasks = (long)images * bands * panels;

  for (long task = tasks * worker / workers; task < tasks * (worker + 1) / workers; task++) {
    const int p = task % panels, image = task / panels / bands;
    const int channel = p * TILE_N, width = min(TILE_N, filters - channel);
    const int first_line = task / panels % bands * band_lines;
    const int end_line = min(first_line + band_lines, result_height);
    const int top = clamp(first_line * STRIDE_Y - pad_top, 0, sweep_height);
    const int bottom = clamp(LINES_UNDER(end_line) - pad_top, 0, sweep_height);
    const int first_row = (image * sweep_height + top) * sweep_width;
    const int end_row = first_row + (bottom - top) * sweep_width;

    // Where the whole tensor would start, if this part of it is to lie in the workspace.
    __global float *between =
        START_OF(workspace, float) + (worker * band_pixels - first_row) * TILE_N - channel;
    const Epilogue first = {between,       TILE_N,  output_channels, first_bias,
                            first_scaling, first_a, first_b};
    for (int row = first_row; row < end_row; row += BLOCK_M) {
      Block block;
      open_block(&block, &gather, row, end_row);
      multiply_block(&block, &gather, START_OF(input, float), input_pitch,
                     weights + (long)p * steps * REGISTERS, &first, channel, width);
    }
    sweep_lines(sweep, between, taps, filters, epilogue, image, first_line, end_line, channel,
                width);
  }
}
