// Finds where each block starts, in parallel. A Huffman decoder that starts at a wrong place soon
// falls into step with the right one. So the stream is cut into runs, each work-item decodes one
// from a guess, and then again from where its predecessor ended, until nothing changes.
//
// A work-group takes a chunk of runs, after a few of the last chunk's to fall into step on. `join`
// checks that it did, and redoes the chunk if not.
//
// RUN_BITS, LEAD_RUNS
#define CHUNK_RUNS (ITEMS - LEAD_RUNS)

// A run passes through local memory in slices, so that no symbol waits for global memory. Each
// work-item's words are ITEMS apart.
#define SLICE_WORDS 16
#define SLICES_SIZE ((SLICE_WORDS + 1) * ITEMS)

// A stream that never falls into step is decoded serially, which the host does faster.
#define MAX_REPAIR_ROUNDS 1024

// The position in the stream, and in y the block within its MCU times 256 plus the coefficient.
typedef uint2 State;

// A run's state and its chunk's tally on entry; or a chunk's on exit, until `join` makes that tally
// the whole stream's on entry.
typedef struct {
  Tally tally;
  State state;
} Checkpoint;

typedef struct {
  __local const Code *codes;
  __local uint *slice;
  __global const uint *stream, *boundaries;
  uint bits;
  int luma_blocks, mcu_blocks, interval_blocks, blocks, restarts;
} Scan;

INLINE Scan scan_of(const Jpeg *job, __global uint *memory, const uint bits,
                    __local const Code *codes, __local uint *slices) {
  const Scan scan = {codes,
                     slices + get_local_id(0),
                     AT(uint, job->stream),
                     AT(uint, job->boundaries),
                     bits,
                     luma_blocks(job),
                     blocks_per_mcu(job),
                     blocks_per_mcu(job) * job->interval_mcus,
                     blocks_per_mcu(job) * job->mcus_down * job->mcus_across,
                     job->restarts};
  return scan;
}

INLINE int runs_in(const Scan *scan) { return (scan->bits + RUN_BITS - 1) / RUN_BITS; }

INLINE int first_boundary_from(const Scan *scan, const uint position) {
  int low = 0, high = scan->restarts;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (scan->boundaries[middle] < position) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

INLINE void load_slice(const Scan *scan, const uint first_word) {
  __global const uint *words = scan->stream + first_word;
  UNROLL for (int i = 0; i < SLICE_WORDS; i += 4) {
    const uint4 four = *(__global const uint4 *)(words + i);
    scan->slice[i * ITEMS] = four.x;
    scan->slice[(i + 1) * ITEMS] = four.y;
    scan->slice[(i + 2) * ITEMS] = four.z;
    scan->slice[(i + 3) * ITEMS] = four.w;
  }
  scan->slice[SLICE_WORDS * ITEMS] = words[SLICE_WORDS];
}

typedef struct {
  uint position, boundary;
  int block, coefficient, interval;
  Tally tally;
  bool regular;
} Decoder;

// The ones that fill the last byte before a marker are never a whole code.
INLINE void cross_boundary(const Scan *scan, Decoder *d) {
  d->regular &= d->boundary - d->position < 8 && (d->block | d->coefficient) == 0 &&
                count_of(d->tally) == min((d->interval + 1) * scan->interval_blocks, scan->blocks);
  d->position = d->boundary;
  d->block = d->coefficient = 0;
  d->tally = (Tally)(d->tally.x | RESTARTED, 0, 0, 0);
  d->interval = min(d->interval + 1, scan->restarts);
  d->boundary = scan->boundaries[d->interval];
}

INLINE void decode_symbol(const Scan *scan, Decoder *d, __global int2 *index) {
  __local const uint *words = scan->slice + d->position / 32 % SLICE_WORDS * ITEMS;
  const uint window = window_at(d->position, words[0], words[ITEMS]);
  const int chroma = d->block >= scan->luma_blocks;
  const uint symbol = symbol_in(scan->codes + 2 * chroma + (d->coefficient > 0), window);
  const uint next = d->position + LENGTH_OF(symbol) + SIZE_OF(symbol);
  if (next > d->boundary) {
    cross_boundary(scan, d);
    return;
  }
  if (d->coefficient == 0) {
    const int difference = value_in(window, symbol);
    const bool blue = d->block == scan->luma_blocks, red = d->block > scan->luma_blocks;
    d->tally.yzw += (int3)(chroma ? 0 : difference, blue ? difference : 0, red ? difference : 0);
    if (index && count_of(d->tally) < scan->blocks) {
      index[count_of(d->tally)] = (int2)(next, red ? d->tally.w : blue ? d->tally.z : d->tally.y);
    }
    d->tally.x++;
  }
  d->position = next;
  d->regular &= symbol != NO_SYMBOL;
  d->coefficient += ADVANCE_OF(symbol);
  if (d->coefficient >= 64) {
    d->coefficient = 0;
    d->block = d->block + 1 == scan->mcu_blocks ? 0 : d->block + 1;
  }
}

// Decodes to the end of a run. If `index` is not null, the tally is the whole stream's, and each
// block gets its DC value and the position of its AC symbols. Returns whether the run was regular.
INLINE bool decode_run(const Scan *scan, const int run, Checkpoint *at, __global int2 *index) {
  const int interval = first_boundary_from(scan, at->state.x);
  Decoder d = {at->state.x,
               scan->boundaries[interval],
               at->state.y >> 8,
               at->state.y & 255,
               interval,
               at->tally,
               true};
  const uint end = min((uint)(run + 1) * RUN_BITS, scan->bits);
  while (d.position < end) {
    const uint first_word = d.position / (32 * SLICE_WORDS) * SLICE_WORDS;
    const uint slice_end = min(32 * (first_word + SLICE_WORDS), end);
    load_slice(scan, first_word);
    while (d.position < slice_end) { decode_symbol(scan, &d, index); }
  }
  at->state = (State)(d.position, d.block << 8 | d.coefficient);
  at->tally = d.tally;
  return d.regular;
}

typedef struct {
  Tally tallies[ITEMS];
  State exits[ITEMS];
  int changed;
} Shared;

// Brings a chunk's runs into step with that of the work-item `leader`, which starts in `state`.
// Returns the number of rounds.
INLINE int settle_chunk(const Scan *scan, const int chunk, const int leader, const State state,
                        __local Shared *shared, __global Checkpoint *runs,
                        __global Checkpoint *chunks) {
  const int item = get_local_id(0), run = chunk * CHUNK_RUNS + item - LEAD_RUNS;
  const bool active = item >= leader && run < runs_in(scan);
  State entry = item == leader ? state : (State)(run * RUN_BITS, 0);
  Checkpoint exit = {0, 0};
  bool stale = active, again;
  int rounds = 0;
  do {
    if (stale) {
      exit.state = entry;
      exit.tally = 0;
      decode_run(scan, run, &exit, 0);
    }
    shared->exits[item] = exit.state;
    if (item == 0) { shared->changed = 0; }
    barrier(CLK_LOCAL_MEM_FENCE);
    stale = active && item > leader && any(shared->exits[item - 1] != entry);
    if (stale) {
      entry = shared->exits[item - 1];
      atomic_or(&shared->changed, 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    again = shared->changed;
    barrier(CLK_LOCAL_MEM_FENCE);
    rounds++;
  } while (again);

  const bool own = active && item >= LEAD_RUNS;
  const Tally before = tally_before(own ? exit.tally : (Tally)0, shared->tallies);
  if (own) {
    runs[run].tally = before;
    runs[run].state = entry;
    if (item == ITEMS - 1 || run == runs_in(scan) - 1) {
      chunks[chunk].tally = followed_by(before, exit.tally);
      chunks[chunk].state = exit.state;
    }
  }
  return rounds;
}

JOB_KERNEL(synchronize) {
  __local Code codes[CODES];
  __local uint slices[SLICES_SIZE];
  __local Shared shared;

  TAKE_JOB(Jpeg);
  load_codes(codes, AT(uint, job.codes));
  const Scan scan = scan_of(&job, memory, PROGRESS->bits, codes, slices);
  const int lead = group == 0 ? 0 : LEAD_RUNS;
  settle_chunk(&scan, group, LEAD_RUNS - lead, (State)((group * CHUNK_RUNS - lead) * RUN_BITS, 0),
               &shared, AT(Checkpoint, job.runs), AT(Checkpoint, job.chunks));
}

// One work-group goes through a file's chunks in order.
JOB_KERNEL(join) {
  __local Code codes[CODES];
  __local uint slices[SLICES_SIZE];
  __local Shared shared;

  TAKE_JOB(Jpeg);
  load_codes(codes, AT(uint, job.codes));
  const Scan scan = scan_of(&job, memory, PROGRESS->bits, codes, slices);
  __global Checkpoint *runs = AT(Checkpoint, job.runs), *chunks = AT(Checkpoint, job.chunks);

  Checkpoint reached = {0, 0};
  int rounds = 0;
  for (int chunk = 0; chunk * CHUNK_RUNS < runs_in(&scan); chunk++) {
    const bool astray = any(runs[chunk * CHUNK_RUNS].state != reached.state);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (astray && rounds <= MAX_REPAIR_ROUNDS) {
      rounds += settle_chunk(&scan, chunk, LEAD_RUNS, reached.state, &shared, runs, chunks);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const Checkpoint exit = chunks[chunk];
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) { chunks[chunk].tally = reached.tally; }
    reached.tally = followed_by(reached.tally, exit.tally);
    reached.state = exit.state;
  }
  if (rounds > MAX_REPAIR_ROUNDS || count_of(reached.tally) != scan.blocks ||
      reached.state.y != 0) {
    GIVE_UP();
  }
}

JOB_KERNEL(index_blocks) {
  __local Code codes[CODES];
  __local uint slices[SLICES_SIZE];

  TAKE_JOB(Jpeg);
  load_codes(codes, AT(uint, job.codes));
  const Scan scan = scan_of(&job, memory, PROGRESS->bits, codes, slices);
  const int run = group * CHUNK_RUNS + get_local_id(0);
  if (get_local_id(0) < CHUNK_RUNS && run < runs_in(&scan)) {
    Checkpoint at = AT(Checkpoint, job.runs)[run];
    at.tally = followed_by(AT(Checkpoint, job.chunks)[group].tally, at.tally);
    if (!decode_run(&scan, run, &at, AT(int2, job.blocks))) { GIVE_UP(); }
  }
}
