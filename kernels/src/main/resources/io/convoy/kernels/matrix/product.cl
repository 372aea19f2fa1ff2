// The matrix core's contract, which its inner loops implement as the kernel `multiply`.
//
// For each of `sets` independent products, output[m][set * columns + n] is the epilogue of the sum
// over k of gathered[m][k] * weights[set][k][n], where the set reads input channels from
// set * depth on. Sets are a convolution's groups, or the points of a Winograd tile.
//
// The weights were packed by matrix/pack.cl into `panels` panels of TILE_N columns, with K padded
// to `steps` steps of the inner loop.
//
// TILE_M, TILE_N    the block of the output that the inner loop holds in registers
// PARTIAL_SUMS      add short partial sums to the total, for accuracy or for exact integers

#include "common/epilogue.cl"
#include "matrix/gather.cl"

#define PRODUCT_PARAMETERS \
  GATHER_PARAMETERS, __global const char *restrict weights, const int rows, const int columns, \
      const int sets, const int panels, const int steps, EPILOGUE_PARAMETERS

// Partial sums are flushed once they hold this many products; they never reach twice as many.
#define PARTIAL_SUM_LENGTH 128
