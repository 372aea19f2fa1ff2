// One block after another, from a stream of plain bytes to 8 x 8 samples.

// `bits` holds the next `count` bits at its top, and may hold more of the stream below them.
typedef struct {
  __global const uchar *stream;
  long next_byte;
  ulong bits;
  uint count;
} Reader;

INLINE long position_of(const Reader *r) { return 8 * r->next_byte - r->count; }

// Tops the bits up to at least 56, with no branch.
INLINE void top_up(Reader *r) {
  r->bits |= as_ulong(UNALIGNED(uchar8, r->stream + r->next_byte).s76543210) >> r->count;
  r->next_byte += (63 - r->count) / 8;
  r->count |= 56;
}

// Reads a symbol and the value after it.
INLINE uint take_symbol(Reader *r, const Code *code, int *value) {
  // The last symbol left bits enough for a code, so the lookup need not wait for more.
  const uint symbol = symbol_in(code, r->bits >> 32);
  top_up(r);
  *value = value_in(r->bits >> 32, symbol);
  r->bits <<= LENGTH_OF(symbol) + SIZE_OF(symbol);
  r->count -= LENGTH_OF(symbol) + SIZE_OF(symbol);
  return symbol;
}

// `codes` are DC, then AC. Returns whether all is regular.
INLINE bool read_block(Reader *r, const Code *codes, __global const uchar *divisors, int *dc,
                       int *coefficients) {
  int value;
  uint symbol = take_symbol(r, codes, &value);
  if (symbol == NO_SYMBOL) { return false; }
  *dc += value;
  coefficients[0] = *dc * divisors[0];
  for (uint last = 0; last < 63;) {
    symbol = take_symbol(r, codes + 1, &value);
    last += ADVANCE_OF(symbol);
    if (last > 63) { return symbol != NO_SYMBOL && SIZE_OF(symbol) == 0; }
    coefficients[FROM_ZIGZAG[last]] = value * divisors[last];
  }
  return true;
}

// Returns whether all is regular.
INLINE bool decode_block(Reader *r, const Code *codes, __global const uchar *divisors, int *dc,
                         __global uchar *to, const int pitch) {
  int8 coefficients[8], v[8], least = 0, most = 0;
  UNROLL for (int y = 0; y < 8; y++) { coefficients[y] = 0; }
  if (!read_block(r, codes, divisors, dc, (int *)coefficients)) { return false; }
  UNROLL for (int y = 0; y < 8; y++) {
    v[y] = coefficients[y];
    least = min(least, v[y]);
    most = max(most, v[y]);
  }
  inverse_dct(v, 1, 11);
  floatv square[8];
  UNROLL for (int y = 0; y < 8; y++) { square[y] = as_float8(v[y]); }
  transpose(square);
  UNROLL for (int x = 0; x < 8; x++) { v[x] = as_int8(square[x]); }
  int8 words[2];
  const int8 outside = finish_line(v, words) | most > MAX_COEFFICIENT | least < -MAX_COEFFICIENT;
  const ulong8 lines = upsample(as_uint8(words[1]), as_uint8(words[0]));
  UNROLL for (int y = 0; y < 8; y++) { *(__global ulong *)(to + y * pitch) = lines[y]; }
  return !any(outside != 0);
}
