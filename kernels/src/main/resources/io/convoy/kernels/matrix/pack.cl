// Packs a weight matrix, [groups][taps * group_depth][group_width] in fp32, into the order in which
// an inner loop reads it. Whatever the padded layout adds is zero.
//
// A set may join `merged` groups into one block-diagonal matrix, which aligns narrow groups. Taps
// run down the packed rows, `tap_depth` apart, or across the columns, `tap_width` apart.
//
// OPERANDS    defined only for tensor cores, see operands.cl

#include "common/vectors.cl"

#define PACK_PARAMETERS \
  __global const float *restrict matrix, const int taps, const int group_depth, \
      const int group_width, const int merged, const int tap_depth, const int tap_width, \
      const int taps_down, const int taps_across, const int panels, const int panel_width, \
      const int steps

// A macro, because it reads most of the kernel's parameters.
#define WEIGHT_AT(set, k, n) \
  ((k) / tap_depth < taps_down && (n) / tap_width < taps_across \
       ? merged_weight(matrix, taps, group_depth, group_width, merged, set, \
                       (k) / tap_depth + (n) / tap_width, (k) % tap_depth, (n) % tap_width) \
       : 0.0f)

INLINE float merged_weight(__global const float *matrix, const int taps, const int group_depth,
                           const int group_width, const int merged, const int set, const int tap,
                           const int channel, const int filter) {
  const int member = channel / group_depth;
  if (member >= merged || member != filter / group_width) { return 0.0f; }
  const long row =
      ((long)(set * merged + member) * taps + tap) * group_depth + channel % group_depth;
  return matrix[row * group_width + filter % group_width];
}

#ifndef OPERANDS

// Layout: [set][panel][steps rows][panel_width], one work-item for each row.
__kernel WORK_GROUP(USUAL_ITEMS) void pack(PACK_PARAMETERS, __global float *restrict packed) {
  const int k = get_global_id(0), panel = get_global_id(1), set = get_global_id(2);
  if (k >= steps) { return; }
  __global float *to = packed + ((long)(set * panels + panel) * steps + k) * panel_width;
  const int first = panel * panel_width, tap = k / tap_depth, channel = k - tap * tap_depth;
  int n = 0;
  if (merged == 1 && taps_across == 1 && tap < taps_down && channel < group_depth) {
    __global const float *row =
        matrix + (((long)set * taps + tap) * group_depth + channel) * group_width;
    for (; n < min(panel_width, group_width - first); n++) { to[n] = row[first + n]; }
  }
  KEEP_ROLLED for (; n < panel_width; n++) { to[n] = WEIGHT_AT(set, k, first + n); }
}

#else

#include "matrix/operands.cl"

__kernel WORK_GROUP(USUAL_ITEMS) void find_largest(__global const float *restrict matrix,
                                                   const int size, __global uint *header) {
  float largest = 0.0f;
  for (long i = get_global_id(0); i < size; i += get_global_size(0)) {
    largest = isfinite(matrix[i]) ? fmax(largest, fabs(matrix[i])) : largest;
  }
  atomic_max(header, as_uint(largest));
}

// Layout: the header, then [set][panel][step][block of 8 columns][chunk][column], one work-item for
// each chunk.
__kernel WORK_GROUP(USUAL_ITEMS) void pack(PACK_PARAMETERS, __global uint4 *restrict packed) {
  const int id = get_global_id(0), panel = get_global_id(1), set = get_global_id(2);
  const int step = id / (panel_width * CHUNKS), chunk = id / 8 % CHUNKS;
  const int slot = id / (8 * CHUNKS) % (panel_width / 8) * 8 + id % 8;

  // A work-item of the product receives slots 2t and 2t + 1 of each block, t being its lane % 4.
  const int within = slot % (4 * LANES);
  const int n =
      panel * panel_width + slot - within + within % 8 / 2 * LANES + within / 8 * 2 + within % 2;

  uint words[4];
  for (int i = 0; i < 4; i++) {
#if OPERANDS == OPERANDS_FP16
    const int k = step * 64 + chunk * 8 + 2 * i;
    words[i] = narrow_pair((float2)(WEIGHT_AT(set, k, n), WEIGHT_AT(set, k + 1, n)));
#elif OPERANDS == OPERANDS_TF32
    words[i] = round_to_tf32(WEIGHT_AT(set, step * 32 + chunk * 4 + i, n));
#else
    // ldmatrix hands each work-item fp32 values four apart, so those form the pairs.
    const int k = step * 32 + chunk % 4 * 8 + i;
    const uint2 parts = split_pair(scale_for(packed->x).x *
                                   (float2)(WEIGHT_AT(set, k, n), WEIGHT_AT(set, k + 4, n)));
    words[i] = chunk < 4 ? parts.x : parts.y;
#endif
  }
  packed[HEADER_BYTES / CHUNK_BYTES + (long)(set * panels + panel) * steps * panel_width * CHUNKS +
         id] = vload4(0, words);
}

#endif
