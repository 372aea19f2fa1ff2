// How tensor cores multiply, shared by the kernel and by the packing of its weights.
//
// A step of the inner loop covers 128 bytes of each operand row: 64 fp16 or 32 fp32 values.
// SPLIT_BF16 serves fp32: each value is the sum of a high and a low bfloat16, and three products
// (all but low x low) leave a relative error near 4e-6 at a third of the fp16 rate.

#define OPERANDS_FP16 0
#define OPERANDS_TF32 1
#define OPERANDS_SPLIT_BF16 2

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

INLINE uint round_to_bf16_pair(const float first, const float second) {
  uint bits;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(second), "f"(first));
  return bits;
}

// Returns the pair's high parts in x and its low parts in y.
INLINE uint2 split_pair(const float first, const float second) {
  const uint high = round_to_bf16_pair(first, second);
  return (uint2)(high, round_to_bf16_pair(first - as_float(high << 16),
                                          second - as_float(high & 0xFFFF0000u)));
}
