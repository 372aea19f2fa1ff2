package io.convoy.onnx;

import static io.convoy.kernels.Ints.ceilDiv;
import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Requantization;
import io.convoy.graph.Requantizing;
import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.kernels.Elementwise;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Quantised operators. Convolutions and matrix products sum exact integers. The rest dequantise,
 * compute in floats and quantise, which is how they are defined.
 */
final class QuantizedOperators {
  private static final String CONTRIB = "com.microsoft.";

  private QuantizedOperators() {}

  static void addTo(Operators table) {
    for (String domain : List.of("", CONTRIB)) {
      // Saturation concerns only 8-bit floats, which are refused.
      table.add(
          domain + "QuantizeLinear axis block_size output_dtype saturate",
          use -> quantize(use, use.x(), 1));
      table.add(
          domain + "DequantizeLinear axis block_size output_dtype", use -> dequantize(use, 0));
    }
    table.addWithOutputs("DynamicQuantizeLinear", QuantizedOperators::quantizeDynamically);
    table.add(
        "QLinearConv " + ProductOperators.CONV,
        use ->
            levels(
                use,
                7,
                ProductOperators.convolve(
                    use,
                    centred(use, 0, 2),
                    filters(use, 3, 5),
                    use.has(8) ? use.weights(8) : null,
                    requantizing(use, 6))));
    table.add("QLinearMatMul", QuantizedOperators::matMul);
    table.add(
        "ConvInteger " + ProductOperators.CONV,
        use ->
            use.giving(
                Kind.INTEGER,
                ProductOperators.convolve(
                    use, centred(use, 0, 2), filters(use, 1, 3), null, null)));
    table.add(
        "MatMulInteger",
        use ->
            use.giving(
                Kind.INTEGER,
                ProductOperators.multiply(
                    use, centred(use, 0, 2), centred(use, 1, 3), use.isFixed(1))));

    table.add(
        CONTRIB + "QLinearAdd",
        use -> quantize(use, Nodes.add(dequantize(use, 0), dequantize(use, 3)), 6));
    table.add(
        CONTRIB + "QLinearMul",
        use -> quantize(use, Nodes.multiply(dequantize(use, 0), dequantize(use, 3)), 6));
    table.add(CONTRIB + "QLinearSigmoid", use -> inFloats(use, "Sigmoid"));
    table.add(CONTRIB + "QLinearLeakyRelu alpha", use -> inFloats(use, "LeakyRelu"));
    table.add(
        CONTRIB + "QLinearGlobalAveragePool channels_last",
        use -> inFloats(use, "GlobalAveragePool"));
    table.add(
        CONTRIB + "QLinearAveragePool channels_last count_include_pad " + SamplingOperators.POOL,
        use -> inFloats(use, "AveragePool"));
    table.add(
        CONTRIB + "QLinearSoftmax axis opset",
        use ->
            quantize(
                use,
                NormalizationOperators.softmax(
                    dequantize(use, 0),
                    NormalizationOperators.softmaxAxes(use, use.integer("opset", 13))),
                3));
    table.add(CONTRIB + "QLinearConcat axis", QuantizedOperators::concat);
    table.add(CONTRIB + "QGemm alpha transA transB", QuantizedOperators::gemm);
  }

  /** The scale is the input {@code at}, and the zero point the next. */
  private static Node quantize(Use use, Node x, int at) {
    int asked = use.integer("output_dtype", 0);
    Kind kind = use.has(at + 1) ? use.kind(at + 1) : asked == 0 ? Kind.UINT8 : Kind.of(asked);
    return use.giving(
        kind,
        quantized(
            x,
            spread(use, use.input(at), x),
            spread(use, use.input(at + 1, 0), x),
            kind.asBytes()));
  }

  /** Ends in adding the zero point, which {@link #centred} can then take off again for free. */
  private static Node quantized(Node x, Node scale, Node zero, ElementType type) {
    Node level = Nodes.apply(Elementwise.ROUND, Nodes.divide(x, scale));
    return Nodes.add(
        Nodes.apply(
            Elementwise.CLIP,
            level,
            Nodes.subtract(Nodes.number(type.min()), zero),
            Nodes.subtract(Nodes.number(type.max()), zero)),
        zero);
  }

  /** The values are the input {@code at}, followed by their scale and their zero point. */
  private static Node dequantize(Use use, int at) {
    Node values = use.input(at);
    return use.giving(
        Kind.FLOAT,
        Nodes.multiply(
            less(use, values, spread(use, use.input(at + 2, 0), values)),
            spread(use, use.input(at + 1), values)));
  }

  private static Node centred(Use use, int values, int zero) {
    return less(use, use.input(values), use.input(zero, 0));
  }

  private static Node less(Use use, Node values, Node zero) {
    if (!zero.isConstant() || zero.shape().size() != 1) {
      return Nodes.subtract(values, zero);
    }
    double point = use.value(zero).get(0);
    if (values instanceof Node.Apply sum && sum.function() == Elementwise.ADD) {
      Node term = sum.inputs().get(1);
      if (term.isConstant() && term.rank() == 0 && use.value(term).get(0) == point) {
        return sum.input();
      }
    }
    return Nodes.plus(values, -point);
  }

  /** Convolution weights less their zero points, of which each filter may have its own. */
  private static Node filters(Use use, int values, int zero) {
    Node weights = use.weights(values);
    return Nodes.subtract(
        weights,
        Nodes.along(use.has(zero) ? use.weights(zero) : Nodes.number(0), 0, weights.rank()));
  }

  /** A scale or zero point, shaped to broadcast over the values that it belongs to. */
  private static Node spread(Use use, Node parameter, Node values) {
    if (parameter.shape().size() == 1) {
      return Nodes.reshape(parameter, Shape.of());
    }
    int axis = Use.axisOf(use.integer("axis", 1), values.rank());
    int block = use.integer("block_size", 0);
    if (block == 0) {
      return Nodes.along(parameter, axis, values.rank());
    }
    require(
        ceilDiv(values.shape().extent(axis), block) == parameter.shape().extent(axis),
        "its blocks of %s do not match its scales",
        block);
    return Nodes.resample(
        parameter,
        List.of(use.picking(axis, values.shape().extent(axis), at -> at / block)),
        Elementwise.ADD,
        0);
  }

  /**
   * For the inputs of QLinearConv and QLinearMatMul, whose output scale is the input {@code at}.
   */
  private static Requantizing requantizing(Use use, int at) {
    Quantization output =
        new Quantization(
            use.kind(at + 1).asBytes(),
            (float) use.value(use.input(at)).get(0),
            (int) use.value(use.input(at + 1)).get(0));
    Tensor scales = use.value(use.weights(4));
    Requantization settings =
        new Requantization(
            scales,
            Tensor.ofInts(Shape.of(1), 0),
            output.scale(),
            output.zeroPoint(),
            Requantization.Mode.ONNX);
    require(use.input(1).shape().size() == 1, "its input must have one scale");
    return new Requantizing(settings, (float) use.value(use.input(1)).get(0), output);
  }

  private static Node levels(Use use, int zero, Node centred) {
    return use.giving(
        use.kind(zero), Nodes.add(centred, Nodes.reshape(use.input(zero), Shape.of())));
  }

  private static Node matMul(Use use) {
    Node right = centred(use, 3, 5);
    if (use.isFixed(3) && right.rank() == 2) {
      return levels(
          use,
          7,
          ProductOperators.dense(use, centred(use, 0, 2), right, null, requantizing(use, 6)));
    }
    Node sums = ProductOperators.multiply(use, centred(use, 0, 2), right, false);
    return quantize(use, Nodes.multiply(sums, Nodes.multiply(use.input(1), use.input(4))), 6);
  }

  private static Node gemm(Use use) {
    Node right =
        less(use, ProductOperators.transposedIf(use, "transB", use.weights(3)), use.input(5, 0));
    Node sums =
        Nodes.add(
            ProductOperators.multiply(
                use, ProductOperators.transposedIf(use, "transA", centred(use, 0, 2)), right, true),
            use.input(6, 0));
    Node real =
        Nodes.multiply(
            sums, Nodes.times(Nodes.multiply(use.input(1), use.input(4)), use.number("alpha", 1)));
    return use.has(7) ? quantize(use, real, 7) : use.giving(Kind.FLOAT, real);
  }

  private static Node inFloats(Use use, String operator) {
    require(!use.flag("channels_last"), "channels_last is not supported");
    return quantize(
        use,
        Operators.find(operator).orElseThrow().lower().apply(use.over(dequantize(use, 0))).get(0),
        3);
  }

  private static Node concat(Use use) {
    List<Node> parts =
        IntStream.iterate(2, at -> at < use.inputCount(), at -> at + 3)
            .mapToObj(at -> dequantize(use, at))
            .toList();
    return quantize(
        use, Nodes.concat(parts, Use.axisOf(use.integer("axis", 0), parts.get(0).rank())), 0);
  }

  private static List<Node> quantizeDynamically(Use use) {
    Node x = use.x();
    UnaryOperator<Node> most =
        values ->
            Nodes.clip(
                Nodes.reshape(
                    Nodes.reduce(values, Elementwise.MAX, Nodes.axes(0, x.rank())), Shape.of()),
                0,
                Double.POSITIVE_INFINITY);
    Node below = most.apply(Nodes.times(x, -1));
    Node range = Nodes.add(most.apply(x), below);
    Node scale =
        Nodes.apply(
            Elementwise.WHERE, range, Nodes.divide(range, Nodes.number(255)), Nodes.number(1));
    Node zero = Nodes.apply(Elementwise.ROUND, Nodes.divide(below, scale));
    return use.giving(
        List.of(
            new Operand(quantized(x, scale, zero, ElementType.UINT8), Kind.UINT8, false),
            new Operand(scale, Kind.FLOAT, false),
            new Operand(zero, Kind.UINT8, false)));
  }
}
