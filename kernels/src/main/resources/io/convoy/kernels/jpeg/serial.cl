// Baseline JPEG on a CPU, where one work-item takes a whole file: its scan becomes planes, and
// those become upright BGR or grey pixels.
#include "jpeg/job.cl"

#include "common/transpose.cl"
#include "jpeg/codes.cl"
#include "jpeg/samples.cl"

#include "jpeg/serial_blocks.cl"
#include "jpeg/serial_colour.cl"

#define FIRST_RESTART 0xD0

// Copies a scan's bytes from `*at` to the next marker, without the zero after each 0xFF. Returns
// their number, and leaves `*at` on the marker, or at `last`, the file's last byte.
OUT_OF_LINE int unstuff(__global const uchar *restrict file, int *at, const int last,
                        __global uchar *restrict stream) {
  int from = *at, to = 0;
  while (from < last) {
    if (from + 8 <= last) {
      const ulong eight = UNALIGNED(ulong, file + from);
      // The lowest of these bits marks the first 0xFF.
      const ulong found = (~eight - 0x0101010101010101UL) & eight & 0x8080808080808080UL;
      UNALIGNED(ulong, stream + to) = eight;
      if (!found) {
        from += 8;
        to += 8;
        continue;
      }
      from += trailing_zeros(found) / 8;
      to += trailing_zeros(found) / 8;
    }
    const bool escapes = file[from] == 0xFF;
    if (escapes && file[from + 1] != 0) { break; }
    stream[to++] = file[from];
    from += 1 + escapes;
  }
  *at = from;
  return to;
}

// Returns whether all is regular.
OUT_OF_LINE bool decode_scan(const Jpeg *restrict job, __global uint *memory) {
  Code codes[CODES];
  __global const uchar *file = AT(uchar, job->file);
  KEEP_ROLLED for (int i = 0; i < CODES; i++) {
    build_code(codes + i, file + job->huffman_at[i], i);
  }
  const int mcus = job->mcus_down * job->mcus_across, luma = luma_blocks(job);
  int at = job->scan_start;
  for (int interval = 0; interval <= job->restarts; interval++, at += 2) {
    const int bytes = unstuff(file, &at, job->file_bytes - 1, AT(uchar, job->stream));
    const int marker = interval < job->restarts ? FIRST_RESTART + interval % 8 : END_OF_IMAGE;
    if (at >= job->file_bytes - 1 || file[at + 1] != marker) { return false; }

    Reader reader = {AT(uchar, job->stream)};
    top_up(&reader);
    int dc[3] = {0, 0, 0};
    const int first = interval * job->interval_mcus, end = min(first + job->interval_mcus, mcus);
    for (int mcu = first; mcu < end; mcu++) {
      const int y = mcu / job->mcus_across, x = mcu - y * job->mcus_across;
      for (int block = 0; block < blocks_per_mcu(job); block++) {
        const int component = max(0, block - luma + 1);
        // Luma has one or two blocks each way.
        const int down = component == 0 ? job->luma_down - 1 : 0;
        const int across = component == 0 ? job->luma_across - 1 : 0;
        const int pitch = 8 * job->mcus_across << across;
        __global uchar *to = plane_of(job, memory, component) +
                             8L * ((y << down) + (block >> across & down)) * pitch +
                             8 * ((x << across) + (block & across));
        if (!decode_block(&reader, codes + (component == 0 ? 0 : 2),
                          file + job->divisors_at[component], dc + component, to, pitch) ||
            position_of(&reader) > 8L * bytes) {
          return false;
        }
      }
    }
    if (position_of(&reader) <= 8L * bytes - 8) { return false; }
  }
  return true;
}

JOB_KERNEL(decode) {
  TAKE_JOB(Jpeg);
  if (decode_scan(&job, memory)) {
    write_pixels(&job, memory);
  } else {
    GIVE_UP();
  }
}
