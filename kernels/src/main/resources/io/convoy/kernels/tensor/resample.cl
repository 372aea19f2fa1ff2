// Forms each output from a few inputs along each of two axes, as tables prescribe. That serves
// pooling, resizing, padding and gathering.
//
// LOAD0      a loader of strided.cl
// MAXIMUM    take the largest input rather than the weighted sum

#include "tensor/strided.cl"

#define NO_TAP INT_MIN

// A position's taps are adjacent. Unused ones come last; with none at all, the output is `fill`.
typedef struct {
  int offset;
  float weight;
} Tap;

__kernel WORK_GROUP(USUAL_ITEMS) void resample(WALK_PARAMETERS, REGION(input), const float fill,
                                               __global const Tap *restrict table_a,
                                               const int dimension_a, const int taps_a,
                                               __global const Tap *restrict table_b,
                                               const int dimension_b, const int taps_b) {
  if (get_global_id(0) >= items) { return; }
  const Line line = line_of(walk, get_global_id(0), dimension_a, dimension_b);
  __global const Dimension *inner = DIMENSIONS(walk);
  __global const Tap *a = table_a + line.marked[0] * taps_a, *b = table_b + line.marked[1] * taps_b;
  const bool outside = a->offset == NO_TAP || b->offset == NO_TAP;
  for (int index = line.first; index < line.end; index += LANES) {
    floatv result = outside ? fill : MAXIMUM ? -INFINITY : 0.0f;
    for (int i = 0; i < taps_a && a[i].offset != NO_TAP; i++) {
      for (int j = 0; j < taps_b && b[j].offset != NO_TAP; j++) {
        const floatv value =
            LOAD0(input_buffer + input_offset, line.starts[1] + a[i].offset + b[j].offset,
                  inner->strides[1], index, walk->extent);
        result = MAXIMUM ? select(result, value, isless(result, value) | isnan(value))
                         : result + a[i].weight * b[j].weight * value;
      }
    }
    STORE(result, START_OF(output, output_t) + line.starts[0], inner->strides[0], index,
          walk->extent);
  }
}
