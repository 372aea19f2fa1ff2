// Walking tensors of any rank and strides. A work-item takes a run of vectors along the innermost
// dimension of the output; how each tensor is read or written there is chosen by name.
//
// `walk` holds a Walk, then the strides of each dimension: the innermost, then the outer ones from
// the inside out, the batch last. Each has STRIDE_SLOTS strides in elements, the output's first.
//
// STORE    store_vector or store_lanes

#include "common/vectors.cl"

#define MAX_OPERANDS 6
#define STRIDE_SLOTS (1 + MAX_OPERANDS)

typedef struct {
  int extent; // Of the innermost dimension.
  int lanes;  // The same, or more where the output has padding lanes to zero.
  int run;    // Lanes for a work-item.
  int outer;  // How many outer dimensions there are.
} Walk;

typedef struct {
  int extent, strides[STRIDE_SLOTS];
} Dimension;

#define WALK_PARAMETERS __global const Walk *restrict walk, const uint items, REGION(output)
#define DIMENSIONS(walk) ((__global const Dimension *)(walk + 1))

// Each loader reads the vector at `index` of a line that starts `start` elements into a tensor.
#define LOADER(name) \
  INLINE floatv name(__global const char *tensor, const long start, const int stride, \
                     const int index, const int extent)
#define FLOAT_AT(i) ((__global const float *)tensor)[start + (i)]
#define HALF_AT(i) vload_half(start + (i), (__global const half *)tensor)
#define LAST_VECTOR ((extent - 1) / LANES * LANES)
#define GATHER_LANES(AT) \
  float lanes[LANES]; \
  UNROLL for (int i = 0; i < LANES; i++) { \
    lanes[i] = AT((long)min(index + i, extent - 1) * stride); \
  } \
  return vloadv(0, lanes)

// clang-format off
LOADER(load_nothing) { return 0.0f; }
LOADER(load_one_fp32) { return FLOAT_AT(0); }
LOADER(load_one_fp16) { return HALF_AT(0); }
LOADER(load_lanes_fp32) { GATHER_LANES(FLOAT_AT); }
LOADER(load_lanes_fp16) { GATHER_LANES(HALF_AT); }
LOADER(load_vector_fp32) { return load_floats(&FLOAT_AT(min(index, LAST_VECTOR))); }
LOADER(load_vector_fp16) {
  return widen(*(__global const halfv_bits *)(tensor + 2 * (start + min(index, LAST_VECTOR))));
}
// clang-format on

INLINE void store_vector(const floatv value, __global output_t *line, const int stride,
                         const int index, const int extent) {
  store_output(zero_padding_lanes(value, index, extent), line + index);
}

INLINE void store_lanes(const floatv value, __global output_t *line, const int stride,
                        const int index, const int extent) {
  float lanes[LANES];
  vstorev(value, 0, lanes);
  UNROLL for (int i = 0; i < LANES; i++) {
    if (index + i < extent) { store_output_lane(lanes[i], line + (long)(index + i) * stride); }
  }
}

// Where a work-item's line starts in each tensor, and which part of the line is its own.
typedef struct {
  long starts[STRIDE_SLOTS];
  int first, end;
  int marked[2]; // Its coordinates along two dimensions of interest.
} Line;

INLINE Line line_of(__global const Walk *walk, uint id, const int mark0, const int mark1) {
  const uint runs = (walk->lanes + walk->run - 1) / walk->run;
  Line line = {{0}, id % runs * walk->run};
  line.end = min(line.first + walk->run, walk->lanes);
  id /= runs;
  for (int d = 1; d <= walk->outer; d++) {
    __global const Dimension *dimension = DIMENSIONS(walk) + d;
    const int coordinate = id % (uint)dimension->extent;
    id /= (uint)dimension->extent;
    UNROLL for (int t = 0; t < STRIDE_SLOTS; t++) {
      line.starts[t] += (long)coordinate * dimension->strides[t];
    }
    line.marked[0] = d == mark0 ? coordinate : line.marked[0];
    line.marked[1] = d == mark1 ? coordinate : line.marked[1];
  }
  return line;
}
