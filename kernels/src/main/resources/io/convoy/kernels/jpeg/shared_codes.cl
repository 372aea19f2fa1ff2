// The codes and the stream, as the work-groups of a GPU share them.

// The 32 bits from a position on, given the word that it is in and the next.
INLINE uint window_at(const uint position, const uint word, const uint next) {
  return upsample(word, next) << position % 32 >> 32;
}

INLINE void load_codes(__local Code *codes, __global const uint *from) {
  FOR_SHARE(i, 0, (int)(CODES * sizeof(Code) / 4)) { ((__local uint *)codes)[i] = from[i]; }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// A work-group builds one of a file's codes.
JOB_KERNEL(build_codes) {
  __local Code code;

  TAKE_JOB(Jpeg);
  build_code(&code,
             AT(uchar, job.file) + ((__global const Jpeg *)(tables + entry.y))->huffman_at[group],
             group);
  FOR_SHARE(i, 0, (int)(sizeof(Code) / 4)) {
    ((__global uint *)(AT(Code, job.codes) + group))[i] = ((__local const uint *)&code)[i];
  }
}
