// How tensor cores multiply, shared by the kernel and by the packing of its weights.
//
// A step of the inner loop covers 128 bytes of each operand row: 64 fp16 or 32 fp32 values.
//
// SPLIT_FP16 serves fp32 at a third of the fp16 rate: each value is the sum of a high and a low
// fp16, 22 bits in all, and all products but low x low are added. To fit fp16's range, the weights
// as a whole, and each step of each input row, are first scaled by a power of two.

#define OPERANDS_FP16 0
#define OPERANDS_TF32 1
#define OPERANDS_SPLIT_FP16 2

#define STEP_BYTES 128
#define CHUNK_BYTES 16
#define CHUNKS (STEP_BYTES / CHUNK_BYTES)

// Packed weights are blocks of 8 columns, each a row of CHUNKS matrices of 8 x 16 bytes.
#define MATRIX_BYTES (8 * CHUNK_BYTES)
#define BLOCK_BYTES (CHUNKS * MATRIX_BYTES)

INLINE uint round_to_tf32(const float value) {
  uint bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
  return bits;
}

// The packed weights follow a header, whose first word is their largest magnitude.
#define HEADER_BYTES 128

// In x, the power of two that brings a magnitude to between 2^14 and 2^15; in y, its inverse.
INLINE float2 scale_for(const uint magnitude_bits) {
  const uint exponent = max(magnitude_bits & 0x7F800000u, 15u << 23);
  return (float2)(as_float((268u << 23) - exponent), as_float(exponent - (14u << 23)));
}

// Returns the pair's high parts in x and its low parts in y.
INLINE uint2 split_pair(const float2 pair) {
  const uint high = narrow_pair(pair);
  return (uint2)(high, narrow_pair(pair - widen_pair(high)));
}
