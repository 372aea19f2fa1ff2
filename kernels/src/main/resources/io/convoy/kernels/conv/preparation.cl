// The small kernels that run before a layer's first batch. They share a program, because starting
// the compiler costs more than any of them does.

// First, since it brings common/vectors.cl.
#include "matrix/pack.cl"

#include "conv/address_table.cl"
#include "conv/reshape_weights.cl"
