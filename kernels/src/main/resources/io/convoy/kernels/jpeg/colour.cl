// Upsamples chroma, converts to BGR, and applies the EXIF orientation.

// A chroma plane's value at a stored pixel.
INLINE int chroma_at(const Jpeg *job, __global const uchar *plane, const int y, const int x) {
  const int pitch = 8 * job->mcus_across;
  if (job->luma_across == 1) { return plane[y * pitch + x]; }

  const int near = x / 2, far = farther_sample(x, job->width);
  if (job->luma_down == 1) {
    return doubled_across(plane[y * pitch + near], plane[y * pitch + far], x);
  }

  const int line = y / 2 * pitch, other = farther_sample(y, job->height) * pitch;
  return doubled_both_ways(blend(plane[line + near], plane[other + near]),
                           blend(plane[line + far], plane[other + far]), x);
}

// A work-item takes four pixels at a time, which fill whole words.
JOB_KERNEL(colour) {
  TAKE_JOB(Jpeg);
  const bool swaps = job.orientation & SWAPS_AXES;
  const uint upright_width = swaps ? job.height : job.width, pixels = job.height * job.width;
  const int pitch = 8 * job.luma_across * job.mcus_across;
  __global const uchar *luma = plane_of(&job, memory, 0);
  __global const uchar *blue = plane_of(&job, memory, 1), *red = plane_of(&job, memory, 2);

  FOR_SPAN(quad, (int)(pixels + 3) / 4) {
    uint line = 4 * quad / upright_width, column = 4 * quad - line * upright_width;
    uint4 four = 0;
    KEEP_ROLLED for (int i = 0; i < 4; i++) {
      int y = swaps ? column : line, x = swaps ? line : column;
      y = job.orientation & REVERSES_ROWS ? job.height - 1 - y : y;
      x = job.orientation & REVERSES_COLUMNS ? job.width - 1 - x : x;
      const uint grey = luma[y * pitch + x];
      four = (uint4)(four.yzw, job.components == 3 ? to_bgr(grey, chroma_at(&job, blue, y, x),
                                                            chroma_at(&job, red, y, x))
                                                   : grey);
      if (4 * quad + i + 1 < pixels && ++column == upright_width) {
        column = 0;
        line++;
      }
    }
    const uint colours[4] = {four.x, four.y, four.z, four.w};
    if (job.components == 3) {
      UNROLL for (int i = 0; i < 3; i++) {
        if (4 * quad + i < pixels) {
          AT(uint, job.pixels)[3 * quad + i] = colours[i] >> 8 * i | colours[i + 1] << (24 - 8 * i);
        }
      }
    } else {
      AT(uint, job.pixels)
      [quad] = colours[0] | colours[1] << 8 | colours[2] << 16 | colours[3] << 24;
    }
  }
}
