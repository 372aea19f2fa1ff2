// Running totals along a stream: a count in x, and each component's DC value in y, z and w.
typedef int4 Tally;

// Set in x once a restart marker has reset the DC values.
#define RESTARTED (1 << 30)

INLINE int count_of(const Tally tally) { return tally.x & ~RESTARTED; }

INLINE Tally followed_by(const Tally first, const Tally second) {
  return (Tally)((first.x + count_of(second)) | (second.x & RESTARTED),
                 second.x & RESTARTED ? second.yzw : first.yzw + second.yzw);
}

// The tally of the work-items before this one. That of all is left in the last of `tallies`.
INLINE Tally tally_before(Tally own, __local Tally *tallies) {
  const int item = get_local_id(0);
  tallies[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  KEEP_ROLLED for (int distance = 1; distance < ITEMS; distance *= 2) {
    own = item >= distance ? followed_by(tallies[item - distance], own) : own;
    barrier(CLK_LOCAL_MEM_FENCE);
    tallies[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return item > 0 ? tallies[item - 1] : (Tally)0;
}
