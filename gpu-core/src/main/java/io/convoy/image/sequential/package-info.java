/** Writes the pixels of a sequential JPEG file: the transform of its blocks, and its one scan. */
package io.convoy.image.sequential;
