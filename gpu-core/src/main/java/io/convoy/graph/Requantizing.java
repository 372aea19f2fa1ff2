package io.convoy.graph;

import io.convoy.tensor.Quantization;

/** A {@link Requantization} together with the input that it meets. */
public record Requantizing(Requantization settings, float inputScale, Quantization output) {}
