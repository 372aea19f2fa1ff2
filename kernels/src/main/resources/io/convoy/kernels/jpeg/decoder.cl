// Baseline JPEG, with the pixels that libjpeg gives by default. The kernels run in this order:
//
//   survey, unstuff                   the scan's bytes become a plain stream of bits
//   build_codes                       the Huffman tables become lookup tables
//   synchronize, join, index_blocks   each block's place in the stream is found
//   transform_blocks                  each block is decoded into its plane
//   colour                            the planes become upright BGR or grey pixels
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

// What the first kernels learn.
typedef struct {
  int scan_end; // The first marker that is no restart.
  uint bits;    // In the stream; 0 unless its markers are as they should be.
} Progress;

#define PROGRESS ((__global Progress *)(tables + job.progress_at))
#define GIVE_UP() atomic_or(tables + job.flag_at, job.flag)

INLINE int luma_blocks(const Jpeg *job) { return job->luma_down * job->luma_across; }

INLINE int blocks_per_mcu(const Jpeg *job) { return luma_blocks(job) + job->components - 1; }

#include "jpeg/tally.cl"
#include "jpeg/unstuff.cl"
#include "jpeg/codes.cl"
#include "jpeg/synchronize.cl"
#include "jpeg/blocks.cl"
#include "jpeg/colour.cl"
