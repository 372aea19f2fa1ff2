// Removes the zero after each 0xFF, and the restart markers, whose places become `boundaries`. The
// end of the stream is the last boundary. The stream is stored in big-endian words.
#define PIECE_BYTES 32
#define SECTION_BYTES (ITEMS * PIECE_BYTES)

// One work-item's bytes. Each mask has a bit for each.
typedef struct {
  int at;
  uint kept, restarts, stops;
} Piece;

// A bit for each byte that is zero.
INLINE uint zero_bytes(const uint word) {
  const uint tops = ~(((word & 0x7F7F7F7Fu) + 0x7F7F7F7Fu) | word) & 0x80808080u;
  return tops * 0x00204081u >> 28;
}

// A bit for each of the first `count` bytes of a piece.
INLINE uint first_bytes(const int count) { return (1UL << clamp(count, 0, PIECE_BYTES)) - 1; }

// Takes only the scan's bytes before `limit`, which is less than the file's length.
INLINE Piece read_piece(__global const uchar *file, const int scan_start, const int limit,
                        const int section) {
  const int at = scan_start / PIECE_BYTES * PIECE_BYTES + section * SECTION_BYTES +
                 get_local_id(0) * PIECE_BYTES;
  uint ones = 0, zeros = 0, restart_codes = 0;
  for (int i = 0; i < PIECE_BYTES && at + i <= limit; i += 4) {
    const uint word = *(__global const uint *)(file + at + i);
    ones |= zero_bytes(~word) << i;
    zeros |= zero_bytes(word) << i;
    restart_codes |= zero_bytes((word & 0xF8F8F8F8u) ^ 0xD0D0D0D0u) << i;
  }
  const uint before = file[min(at - 1, limit)], after = file[min(at + PIECE_BYTES, limit)];
  const uint inside = first_bytes(limit - at) & ~first_bytes(scan_start - at);
  const uint markers = ones & ~(zeros >> 1 | (uint)(after == 0) << 31);
  const uint restarts = restart_codes >> 1 | (uint)((after & 0xF8) == 0xD0) << 31;
  const Piece piece = {at, inside & ~markers & ~(ones << 1 | (before == 0xFF)),
                       inside & markers & restarts, inside & markers & ~restarts};
  return piece;
}

// Counts each section's bytes and restart markers, and finds the end of the scan.
JOB_KERNEL(survey) {
  __local int totals[2];

  TAKE_JOB(Jpeg);
  FOR_SHARE(i, 0, 2) { totals[i] = 0; }
  barrier(CLK_LOCAL_MEM_FENCE);

  const Piece piece = read_piece(AT(uchar, job.file), job.scan_start, job.file_bytes - 1, group);
  atomic_add(totals, popcount(piece.kept));
  if (piece.restarts) { atomic_add(totals + 1, popcount(piece.restarts)); }
  if (piece.stops) { atomic_min(&PROGRESS->scan_end, piece.at + (int)trailing_zeros(piece.stops)); }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_SHARE(i, 0, 2) { AT(int, job.counts)[2 * group + i] = totals[i]; }
}

JOB_KERNEL(unstuff) {
  __local Tally tallies[ITEMS];
  __local uchar kept[SECTION_BYTES];

  TAKE_JOB(Jpeg);
  __global const uchar *file = AT(uchar, job.file);
  const int end = PROGRESS->scan_end;
  const Piece piece = read_piece(file, job.scan_start, min(end, job.file_bytes - 1), group);

  // In x and y, this piece's bytes and markers; in z and w, a share of the earlier sections'.
  Tally own = (Tally)(popcount(piece.kept), popcount(piece.restarts), 0, 0);
  FOR_SHARE(i, 0, group) { own.zw += vload2(i, AT(int, job.counts)); }
  const Tally before = tally_before(own, tallies), all = tallies[ITEMS - 1];

  int at = before.x;
  for (int i = 0; i < PIECE_BYTES && piece.kept >> i != 0; i += 4) {
    const uint word = *(__global const uint *)(file + piece.at + i);
    UNROLL for (int j = 0; j < 4; j++) {
      if (piece.kept >> (i + j) & 1) { kept[at++] = word >> 8 * j; }
    }
  }
  int number = all.w + before.y;
  for (uint left = piece.restarts; left != 0; left &= left - 1, number++) {
    const int i = trailing_zeros(left);
    if (number >= job.restarts || file[piece.at + i + 1] % 8 != number % 8) { GIVE_UP(); }
    if (number < job.restarts) {
      AT(uint, job.boundaries)
      [number] = 8 * (all.z + before.x + popcount(piece.kept & first_bytes(i)));
    }
  }
  if (end >= piece.at && end < piece.at + PIECE_BYTES && end < job.file_bytes - 1 &&
      file[end + 1] == END_OF_IMAGE && number == job.restarts) {
    PROGRESS->bits = AT(uint, job.boundaries)[number] = 8 * (all.z + at);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_SHARE(i, 0, all.x) { AT(uchar, job.stream)[(all.z + i) ^ 3] = kept[i]; }
}
