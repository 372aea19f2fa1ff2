// Finishes a transposed GEMM convolution. The product gave each input pixel's contribution through
// each tap, as [pixel][set][tap][depth]; an output pixel adds up those that land on it.

#include "common/epilogue.cl"
#include "matrix/gather.cl"

__kernel WORK_GROUP(USUAL_ITEMS) void columns_to_image(GATHER_PARAMETERS, const int rows,
                                                       EPILOGUE_PARAMETERS) {
  const Gather gather = GATHER_FROM_PARAMETERS;
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const uint id = get_global_id(0), vectors = depth / LANES;
  const int row = id / vectors, column = id % vectors * LANES, set = get_global_id(1);
  if (row >= rows) { return; }
  __global const input_t *taps =
      START_OF(input, input_t) + set * kernel_height * kernel_width * depth + column;
  const Window window = window_of(&gather, row);
  floatv sum = bias_at(&epilogue, set * depth + column);
  for (int ky = 0; ky < kernel_height; ky++) {
    for (int kx = 0; kx < kernel_width; kx++, taps += depth) {
      const long pixel = pixel_at(&gather, &window, ky, kx);
      if (pixel >= 0) { sum += load_input(taps + pixel * input_pitch); }
    }
  }
  finish(&epilogue, sum, row, set * depth + column);
}
