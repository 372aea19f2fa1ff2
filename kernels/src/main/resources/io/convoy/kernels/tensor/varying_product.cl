// Multiplies matrices that both vary with the input, as in attention, so neither can be packed
// ahead. The walk visits blocks of ROWS output rows; the summed dimension follows its others.
//
// INPUT_HALF       the left matrix is stored as fp16
// LOAD1            a loader of strided.cl, for the right matrix
// ROWS, VECTORS    the sums that a work-item holds in registers
// ITEMS            the work-group size

#include "tensor/strided.cl"

#define FOR_ROWS(i) UNROLL for (int i = 0; i < ROWS; i++)
#define FOR_VECTORS(j) UNROLL for (int j = 0; j < VECTORS; j++)

__kernel WORK_GROUP(ITEMS) void multiply(WALK_PARAMETERS, REGION(left), REGION(right),
                                         const int row_dimension, const int height,
                                         const int output_pitch, const int left_pitch) {
  if (get_global_id(0) >= items) { return; }
  const Line line = line_of(walk, get_global_id(0), row_dimension, 0);
  const Dimension summed = DIMENSIONS(walk)[1 + walk->outer];
  const int rows = min(ROWS, height - line.marked[0] * ROWS), width = walk->extent;
  // A short block repeats its last row, so the inner loop needs no check.
  __global const input_t *left_rows[ROWS];
  FOR_ROWS(i) {
    left_rows[i] = START_OF(left, input_t) + line.starts[1] + (long)min(i, rows - 1) * left_pitch;
  }

  for (int index = line.first; index < line.end; index += VECTORS * LANES) {
    floatv sums[ROWS][VECTORS];
    FOR_ROWS(i) {
      FOR_VECTORS(j) { sums[i][j] = 0.0f; }
    }
    for (long k = 0; k < summed.extent; k++) {
      floatv columns[VECTORS];
      FOR_VECTORS(j) {
        columns[j] = LOAD1(right_buffer + right_offset, line.starts[2] + k * summed.strides[2], 1,
                           index + j * LANES, width);
      }
      FOR_ROWS(i) {
        const float factor = load_input_lane(left_rows[i] + k * summed.strides[1]);
        FOR_VECTORS(j) { sums[i][j] += factor * columns[j]; }
      }
    }
    FOR_ROWS(i) {
      __global output_t *to = START_OF(output, output_t) + line.starts[0] + (long)i * output_pitch;
      FOR_VECTORS(j) {
        if (i < rows && index + j * LANES < line.end) {
          STORE(sums[i][j], to, 1, index + j * LANES, width);
        }
      }
    }
  }
}
