/** Choosing an algorithm and a tile for each convolution, by measurement or by rule. */
package io.convoy.tuning;
