// Applies a formula to up to six broadcast operands, optionally reducing it along one more
// dimension, which follows the walk's others. Copies, transposes and slices are the identity.
//
// LOAD0 to LOAD5    a loader of strided.cl
// REDUCE            formula_add or formula_max; undefined for no reduction
// ORDER             one of the three below; see StridedAccess.java
// ITEMS             the work-group size
// CPU_RUN           the longest run on a CPU

#include "tensor/strided.cl"

#include "common/activations.cl"
#include "common/formula.cl"

#define BY_VECTOR 0
#define BY_LINE 1 // Reduces the innermost dimension instead: at least one whole vector.
#define BY_STEP 2

#define STEPS_AT_ONCE 4

#define OPERAND(i) \
  LOAD##i(x##i##_buffer + x##i##_offset, \
          line.starts[1 + i] + (long)step * reduced->strides[1 + i], inner->strides[1 + i], index, \
          walk->extent)
#define EVALUATE \
  formula(constants, OPERAND(0), OPERAND(1), OPERAND(2), OPERAND(3), OPERAND(4), OPERAND(5))

// Operands may share an arena with the output, but never its memory.
__kernel WORK_GROUP(ITEMS) void map(WALK_PARAMETERS, __global const float *restrict constants,
                                    REGION(x0), REGION(x1), REGION(x2), REGION(x3), REGION(x4),
                                    REGION(x5)) {
  if (get_global_id(0) >= items) { return; }
  const Line line = line_of(walk, get_global_id(0), 0, 0);
  __global const Dimension *inner = DIMENSIONS(walk), *reduced = inner + 1 + walk->outer;
#if ORDER == BY_LINE
  int index = 0, step = 0;
  floatv value = EVALUATE;
  for (index = LANES; index + LANES <= line.end; index += LANES) {
    value = REDUCE(value, EVALUATE);
  }
  if (index < line.end) {
    value = select(value, REDUCE(value, EVALUATE), LANE_INDICES < line.end - index);
  }
  float lanes[LANES];
  vstorev(value, 0, lanes);
  UNROLL for (int i = 1; i < LANES; i++) { value = REDUCE(value, (floatv)lanes[i]); }
  store_output_lane(value.s0, START_OF(output, output_t) + line.starts[0]);
#elif ORDER == BY_STEP
  // A few steps take the whole run, which is adjacent in memory and has no chain of dependent sums.
  floatv values[CPU_RUN / LANES];
  for (int first = 0; first < reduced->extent; first += STEPS_AT_ONCE) {
    for (int index = line.first, i = 0; index < line.end; index += LANES, i++) {
      int step = first;
      floatv value = EVALUATE;
      UNROLL for (int more = 1; more < STEPS_AT_ONCE; more++) {
        step = first + more;
        if (step < reduced->extent) { value = REDUCE(value, EVALUATE); }
      }
      values[i] = first == 0 ? value : REDUCE(values[i], value);
    }
  }
  for (int index = line.first, i = 0; index < line.end; index += LANES, i++) {
    STORE(values[i], START_OF(output, output_t) + line.starts[0], inner->strides[0], index,
          walk->extent);
  }
#else
  for (int index = line.first; index < line.end; index += LANES) {
    int step = 0;
    floatv value = EVALUATE;
#ifdef REDUCE
    for (step = 1; step < reduced->extent; step++) { value = REDUCE(value, EVALUATE); }
#endif
    STORE(value, START_OF(output, output_t) + line.starts[0], inner->strides[0], index,
          walk->extent);
  }
#endif
}
