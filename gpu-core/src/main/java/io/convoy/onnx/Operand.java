package io.convoy.onnx;

import io.convoy.graph.node.Node;

/**
 * A tensor of an ONNX graph.
 *
 * @param sized whether it was computed from the size of the input, and so may differ between rows
 */
record Operand(Node node, Kind kind, boolean sized) {}
