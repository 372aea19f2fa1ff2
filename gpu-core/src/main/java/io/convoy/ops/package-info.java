/** Operators on the device. Each is configured for one row shape, prepared once and run often. */
package io.convoy.ops;
