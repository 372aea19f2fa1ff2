// Huffman codes, and reading them from the stream.
#define FAST_BITS 10
#define CODES 4

// A symbol packs the length of its code, the size of the value after it, and how far it advances
// through its block.
#define SYMBOL(length, size, advance) ((length) | (size) << 5 | (advance) << 9)
#define LENGTH_OF(symbol) ((symbol) & 31)
#define SIZE_OF(symbol) ((symbol) >> 5 & 15)
#define ADVANCE_OF(symbol) ((symbol) >> 9)
#define END_OF_BLOCK 64
#define NO_SYMBOL SYMBOL(16, 0, 127)

// A CPU's work-item builds codes for itself. Local memory would not do there: once it reaches an
// out-of-line function, PoCL lets all threads share it.
#if ON_CPU
#define CODE_SPACE
#define MEET()
#else
#define CODE_SPACE __local
#define MEET() barrier(CLK_LOCAL_MEM_FENCE)
#endif

typedef struct {
  ushort fast[1 << FAST_BITS]; // By the next bits; 0 where the code is longer.
  uint limits[17];             // By length: the next 16 bits of all codes so far are below this.
  int offsets[17];             // By length: from a code to its place in `symbols`.
  ushort symbols[256];         // Without their lengths.
} Code;

INLINE uint search(CODE_SPACE const Code *code, const uint window, const int shortest) {
  int length = shortest;
  UNROLL for (int i = shortest; i < 16; i++) { length += window >> 16 >= code->limits[i]; }
  const uchar index = (int)(window >> (32 - length)) + code->offsets[length];
  return window >> 16 < code->limits[16] ? code->symbols[index] | length : NO_SYMBOL;
}

// `window` holds the next 32 bits.
INLINE uint symbol_in(CODE_SPACE const Code *code, const uint window) {
  const uint symbol = code->fast[window >> (32 - FAST_BITS)];
  return symbol ? symbol : search(code, window, FAST_BITS + 1);
}

// The signed value after a symbol's code.
INLINE int value_in(const uint window, const uint symbol) {
  const uint bits = window << LENGTH_OF(symbol);
  const int magnitude = bits >> 1 >> (31 - SIZE_OF(symbol));
  return bits >> 31 ? magnitude : magnitude + 1 - (1 << SIZE_OF(symbol));
}

// The work-group builds the file's code number `which`. The host has checked the table's counts.
INLINE void build_code(CODE_SPACE Code *code, __global const uchar *counts, const int which) {
  int total = 0, next = 0;
  for (int length = 1; length <= 16; length++, next *= 2) {
    FOR_SHARE(once, 0, 1) {
      code->offsets[length] = total - next;
      code->limits[length] = (next + counts[length - 1]) << (16 - length);
    }
    next += counts[length - 1];
    total += counts[length - 1];
  }
  FOR_SHARE(i, 0, total) {
    const int zeros = counts[16 + i] >> 4, size = counts[16 + i] & 15;
    const bool ends = which % 2 == 1 && size == 0 && zeros != 15;
    code->symbols[i] = SYMBOL(0, size, ends ? END_OF_BLOCK : zeros + 1);
  }
  MEET();
  FOR_SHARE(i, 0, 1 << FAST_BITS) {
    const uint symbol = search(code, (uint)i << (32 - FAST_BITS), 1);
    code->fast[i] = LENGTH_OF(symbol) <= FAST_BITS ? symbol : 0;
  }
  MEET();
}
