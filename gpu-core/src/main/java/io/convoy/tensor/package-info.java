/** Tensors on the host: shapes, element types, quantisation and the {@code .npy} format. */
package io.convoy.tensor;
