// Removes the zero after each 0xFF, and the restart markers, whose places become `boundaries`. The
// end of the stream is the last boundary. The stream is stored in big-endian words.
#define PIECE_BYTES 32
#define SECTION_BYTES (ITEMS * PIECE_BYTES)
#define END_OF_IMAGE 0xD9

// One work-item's bytes. Each mask has a bit for each.
typedef struct {
  int at;
  uchar bytes[PIECE_BYTES];
  uint kept, restarts, stops;
} Piece;

// Takes only the scan's bytes before `limit`, which is less than the file's length.
INLINE void read_piece(Piece *piece, __global const uchar *file, const int scan_start,
                       const int limit, const int section) {
  piece->at = scan_start / PIECE_BYTES * PIECE_BYTES + section * SECTION_BYTES +
              get_local_id(0) * PIECE_BYTES;
  piece->kept = piece->restarts = piece->stops = 0;
  UNROLL for (int i = 0; i < PIECE_BYTES; i += 16) {
    const uint4 words =
        piece->at + i <= limit ? *(__global const uint4 *)(file + piece->at + i) : 0;
    vstore16(as_uchar16(words), 0, piece->bytes + i);
  }
  const uchar before = file[min(piece->at - 1, limit)];
  const uchar after = file[min(piece->at + PIECE_BYTES, limit)];
  UNROLL for (int i = 0; i < PIECE_BYTES; i++) {
    const uchar last = i > 0 ? piece->bytes[i - 1] : before;
    const uchar next = i + 1 < PIECE_BYTES ? piece->bytes[i + 1] : after;
    const bool inside = piece->at + i >= scan_start & piece->at + i < limit;
    const bool marker = piece->bytes[i] == 0xFF & next != 0, restart = (next & 0xF8) == 0xD0;
    piece->kept |= (uint)(inside & !marker & last != 0xFF) << i;
    piece->restarts |= (uint)(inside & marker & restart) << i;
    piece->stops |= (uint)(inside & marker & !restart) << i;
  }
}

INLINE int lowest_bit(const uint mask) { return 31 - clz(mask & -mask); }

// Counts each section's bytes and restart markers, and finds the end of the scan.
JOB_KERNEL(survey) {
  __local int totals[2];

  TAKE_JOB(Jpeg);
  FOR_SHARE(i, 0, 2) { totals[i] = 0; }
  barrier(CLK_LOCAL_MEM_FENCE);

  Piece piece;
  read_piece(&piece, AT(uchar, job.file), job.scan_start, job.file_bytes - 1, group);
  atomic_add(totals, popcount(piece.kept));
  if (piece.restarts) { atomic_add(totals + 1, popcount(piece.restarts)); }
  if (piece.stops) { atomic_min(&PROGRESS->scan_end, piece.at + lowest_bit(piece.stops)); }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_SHARE(i, 0, 2) { AT(int, job.counts)[2 * group + i] = totals[i]; }
}

JOB_KERNEL(unstuff) {
  __local Tally tallies[ITEMS];
  __local uchar kept[SECTION_BYTES];

  TAKE_JOB(Jpeg);
  __global const uchar *file = AT(uchar, job.file);
  const int end = PROGRESS->scan_end;
  Piece piece;
  read_piece(&piece, file, job.scan_start, min(end, job.file_bytes - 1), group);

  // In x and y, this piece's bytes and markers; in z and w, a share of the earlier sections'.
  Tally own = (Tally)(popcount(piece.kept), popcount(piece.restarts), 0, 0);
  FOR_SHARE(i, 0, group) { own.zw += vload2(i, AT(int, job.counts)); }
  const Tally before = tally_before(own, tallies), all = tallies[ITEMS - 1];

  int at = before.x;
  UNROLL for (int i = 0; i < PIECE_BYTES; i++) {
    if (piece.kept >> i & 1) { kept[at++] = piece.bytes[i]; }
  }
  int number = all.w + before.y;
  for (uint left = piece.restarts; left != 0; left &= left - 1, number++) {
    const int i = lowest_bit(left);
    if (number >= job.restarts || file[piece.at + i + 1] % 8 != number % 8) { GIVE_UP(); }
    if (number < job.restarts) {
      AT(uint, job.boundaries)
      [number] = 8 * (all.z + before.x + popcount(piece.kept << 1 << (31 - i)));
    }
  }
  if (end >= piece.at && end < piece.at + PIECE_BYTES && end < job.file_bytes - 1 &&
      file[end + 1] == END_OF_IMAGE && number == job.restarts) {
    PROGRESS->bits = AT(uint, job.boundaries)[number] = 8 * (all.z + at);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_SHARE(i, 0, all.x) { AT(uchar, job.stream)[(all.z + i) ^ 3] = kept[i]; }
}
