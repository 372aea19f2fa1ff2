/**
 * The few primitives that every operator is lowered to once a row's shape is known. Nodes are
 * immutable, equal only to themselves, and keep a batch axis of their own where ONNX has one.
 */
package io.convoy.graph.node;
