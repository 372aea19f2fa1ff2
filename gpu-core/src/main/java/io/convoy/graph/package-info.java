/** What to compute for one row: immutable operators, and their validation. No device is needed. */
package io.convoy.graph;
