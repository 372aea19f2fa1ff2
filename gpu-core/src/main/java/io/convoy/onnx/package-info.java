/** Reads ONNX models, and lowers their operators to Convoy's primitives. */
package io.convoy.onnx;
