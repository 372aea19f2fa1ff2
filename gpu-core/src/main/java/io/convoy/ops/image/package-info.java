/** The host's side of the kernels that decode, resize, filter and convert rows of mixed sizes. */
@org.jspecify.annotations.NullMarked
package io.convoy.ops.image;
