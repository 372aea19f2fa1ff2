/** Convoy's OpenCL C, and typed descriptions of the ways it can be specialised. */
package io.convoy.kernels;
