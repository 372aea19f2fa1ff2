// Baseline JPEG on a GPU. The kernels run in this order:
//
//   survey, unstuff                   the scan's bytes become a plain stream of bits
//   build_codes                       the Huffman tables become lookup tables
//   synchronize, join, index_blocks   each block's place in the stream is found
//   transform_blocks                  each block is decoded into its plane
//   colour                            the planes become upright BGR or grey pixels
#include "jpeg/job.cl"

// What the first kernels learn.
typedef struct {
  int scan_end; // The first marker that is no restart.
  uint bits;    // In the stream; 0 unless its markers are as they should be.
} Progress;

#define PROGRESS ((__global Progress *)(tables + job.progress_at))

#include "jpeg/samples.cl"
#include "jpeg/tally.cl"
#include "jpeg/unstuff.cl"
#include "jpeg/codes.cl"
#include "jpeg/shared_codes.cl"
#include "jpeg/synchronize.cl"
#include "jpeg/blocks.cl"
#include "jpeg/colour.cl"
