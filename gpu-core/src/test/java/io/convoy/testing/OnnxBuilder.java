package io.convoy.testing;

import ai.onnx.proto.OnnxMl;
import com.google.protobuf.ByteString;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;

/** Writes small ONNX models with random weights. */
public final class OnnxBuilder {
  private final OnnxMl.GraphProto.Builder graph = OnnxMl.GraphProto.newBuilder().setName("test");
  private final Random random = new Random(11);
  private final String prefix;
  private int names;

  public OnnxBuilder() {
    this("");
  }

  /** For a loop's body, whose names must differ from those around it. */
  public OnnxBuilder(String prefix) {
    this.prefix = prefix;
  }

  /** Negative extents are open. */
  public String input(String name, int... shape) {
    OnnxMl.TensorShapeProto.Builder dims = OnnxMl.TensorShapeProto.newBuilder();
    for (int extent : shape) {
      if (extent < 0) {
        dims.addDimBuilder().setDimParam(name + dims.getDimCount());
      } else {
        dims.addDimBuilder().setDimValue(extent);
      }
    }
    graph
        .addInputBuilder()
        .setName(name)
        .getTypeBuilder()
        .getTensorTypeBuilder()
        .setElemType(1)
        .setShape(dims);
    return name;
  }

  public String floats(double least, double most, int... shape) {
    Tensor values =
        Tensor.generate(Shape.of(shape), i -> least + (most - least) * random.nextDouble());
    return constant(tensor(1, shape).setRawData(ByteString.copyFrom(values.bytes())));
  }

  public String integers(int... values) {
    return constant(
        tensor(7, values.length)
            .addAllInt64Data(Arrays.stream(values).mapToObj(value -> (long) value).toList()));
  }

  /** Weights that are said to be in another file. */
  public String external(String location, int... shape) {
    OnnxMl.TensorProto.Builder tensor =
        tensor(1, shape).setDataLocation(OnnxMl.TensorProto.DataLocation.EXTERNAL);
    tensor.addExternalDataBuilder().setKey("location").setValue(location);
    return constant(tensor);
  }

  public String node(String type, String... inputs) {
    return node(type, Map.of(), inputs);
  }

  /**
   * Attributes are integers, floats, strings, graphs or lists of integers. The node is named like
   * its output.
   */
  public String node(String type, Map<String, Object> attributes, String... inputs) {
    String name = prefix + type.toLowerCase(Locale.ROOT) + ++names;
    OnnxMl.NodeProto.Builder node =
        graph
            .addNodeBuilder()
            .setOpType(type)
            .setName(name)
            .addAllInput(List.of(inputs))
            .addOutput(name);
    attributes.forEach((key, value) -> {
      OnnxMl.AttributeProto.Builder attribute = node.addAttributeBuilder().setName(key);
      if (value instanceof Integer number) {
        attribute.setType(OnnxMl.AttributeProto.AttributeType.INT).setI(number);
      } else if (value instanceof Float number) {
        attribute.setType(OnnxMl.AttributeProto.AttributeType.FLOAT).setF(number);
      } else if (value instanceof OnnxMl.GraphProto body) {
        attribute.setType(OnnxMl.AttributeProto.AttributeType.GRAPH).setG(body);
      } else if (value instanceof List<?> list) {
        list.forEach(number ->
            attribute.setType(OnnxMl.AttributeProto.AttributeType.INTS).addInts((Integer) number));
      } else {
        attribute
            .setType(OnnxMl.AttributeProto.AttributeType.STRING)
            .setS(ByteString.copyFromUtf8((String) value));
      }
    });
    return name;
  }

  /** A convolution that keeps the size, then batch norm. */
  public String convNorm(String x, int inputs, int outputs, int kernel, int groups) {
    double bound = Math.sqrt(3.0 * groups / inputs) / kernel;
    String conv =
        node(
            "Conv",
            Map.of("pads", Collections.nCopies(4, kernel / 2), "group", groups),
            x,
            floats(-bound, bound, outputs, inputs / groups, kernel, kernel));
    return norm(conv, outputs);
  }

  public String norm(String x, int channels) {
    return node(
        "BatchNormalization",
        x,
        floats(0.5, 1.5, channels),
        floats(-1, 1, channels),
        floats(-1, 1, channels),
        floats(0.5, 2, channels));
  }

  public Path write(Path file, String... outputs) throws IOException {
    return Files.write(file, model(outputs).toByteArray());
  }

  public OnnxMl.ModelProto model(String... outputs) {
    OnnxMl.GraphProto.Builder whole = graph.clone();
    Arrays.stream(outputs).forEach(name -> whole.addOutputBuilder().setName(name));
    OnnxMl.ModelProto.Builder model =
        OnnxMl.ModelProto.newBuilder().setIrVersion(8).setGraph(whole);
    model.addOpsetImportBuilder().setVersion(17);
    return model.build();
  }

  private static OnnxMl.TensorProto.Builder tensor(int type, int... shape) {
    return OnnxMl.TensorProto.newBuilder()
        .setDataType(type)
        .addAllDims(Arrays.stream(shape).mapToObj(extent -> (long) extent).toList());
  }

  private String constant(OnnxMl.TensorProto.Builder tensor) {
    graph.addInitializer(tensor.setName(prefix + "constant" + ++names));
    return tensor.getName();
  }
}
