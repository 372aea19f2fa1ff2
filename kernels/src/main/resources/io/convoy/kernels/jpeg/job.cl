// A baseline JPEG file that is to become the pixels that libjpeg gives by default.
//
// Whatever is at all irregular raises the row's flag, and the host then decodes that file itself.
// The kernels do not look at the flag: they are safe on any stream and any stale memory.
#include "image/jobs.cl"

typedef struct {
  uint file;
  int scan_start, file_bytes;
  int height, width, orientation;
  int components, luma_down, luma_across; // Blocks of luma in an MCU; chroma has one each.
  int mcus_down, mcus_across, interval_mcus, restarts;
  int huffman_at[4];  // In the file: DC and AC for luma, then for chroma.
  int divisors_at[3]; // In the file: each component's quantisation table.
  uint counts, stream, boundaries, codes, runs, chunks, blocks, planes, pixels;
  int progress_at, flag_at, flag;
} Jpeg;

#define GIVE_UP() atomic_or(tables + job.flag_at, job.flag)

INLINE int luma_blocks(const Jpeg *job) { return job->luma_down * job->luma_across; }

INLINE int blocks_per_mcu(const Jpeg *job) { return luma_blocks(job) + job->components - 1; }

// The planes lie one after another, each of whole MCUs.
INLINE __global uchar *plane_of(const Jpeg *job, __global uint *memory, const int component) {
  const long before = component == 0 ? 0 : luma_blocks(job) + component - 1;
  return AT(uchar, job->planes) + 64 * before * job->mcus_down * job->mcus_across;
}

#define END_OF_IMAGE 0xD9

#define SWAPS_AXES 1
#define REVERSES_ROWS 2
#define REVERSES_COLUMNS 4
