// One launch serves rows of any mixture of sizes: each is a job, with a run of work-groups.
//
// All rows lie in `memory`, at offsets counted in words. `tables` holds each job's description and
// the launch's list of jobs, in the order of their first work-groups.
//
// ITEMS    work-group size; 1 on a CPU, where a group is a plain loop
#include "common/vectors.cl"

#define JOB_KERNEL(name) \
  __kernel WORK_GROUP(ITEMS) void name(__global uint *memory, __global int *tables, \
                                       const int list_at, const int list_length)

#define AT(type, offset) ((__global type *)(memory + (offset)))

// Declares `job`, a copy of this work-group's description, and `group`, its number in that job.
#define TAKE_JOB(type) \
  const int2 entry = find_entry(tables + list_at, list_length); \
  const type job = *(__global const type *)(tables + entry.y); \
  const int group = get_group_id(0) - entry.x

// Shares a range among the work-items of a group. On a GPU, unrolling would only slow the build.
#if ON_CPU
#define FOR_SHARE(i, first, end) for (int i = (first); i < (end); i++)
#else
#define FOR_SHARE(i, first, end) \
  KEEP_ROLLED for (int i = (first) + get_local_id(0); i < (end); i += ITEMS)
#endif

// Shares out the group's part of a job's `count` elements. Each group takes SPAN of them.
#define SPAN 1024
#define FOR_SPAN(i, count) FOR_SHARE(i, SPAN *group, min(SPAN *(group + 1), count))

// A job's first work-group, and where its description is.
INLINE int2 find_entry(__global const int *list, const int length) {
  int low = 0, high = length - 1;
  while (low < high) {
    const int middle = (low + high + 1) / 2;
    if (list[2 * middle] <= (int)get_group_id(0)) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return vload2(low, list);
}
