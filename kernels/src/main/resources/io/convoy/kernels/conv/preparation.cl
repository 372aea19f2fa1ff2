// The small kernels that run before a layer's first batch. They share a program, because starting
// the compiler costs more than any of them does.

#include "conv/address_table.cl"
#include "conv/reshape_weights.cl"
#include "matrix/pack.cl"
