/** Steps that take or make images. Rows of different sizes pass through them together. */
@org.jspecify.annotations.NullMarked
package io.convoy.graph.image;
