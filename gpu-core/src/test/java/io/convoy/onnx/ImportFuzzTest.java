package io.convoy.onnx;

import static io.convoy.testing.Fuzzer.pick;

import ai.onnx.proto.OnnxMl;
import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.convoy.graph.Precision;
import io.convoy.tensor.Shape;
import io.convoy.tensor.TensorType;
import io.convoy.testing.Fuzzer;
import io.convoy.testing.OnnxBuilder;
import io.convoy.testing.OutsideData;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Damaged models, from the bytes to the checked graph. */
class ImportFuzzTest {
  private static final List<Long> NUMBERS =
      List.of(
          0L, 1L, -1L, 2L, 3L, 7L, -9L, 300L, 70_000L, 1L << 30, Long.MAX_VALUE, Long.MIN_VALUE);
  private static final List<String> OPERATORS = List.copyOf(Operators.supported().keySet());

  @Test
  void damagedBytes() {
    byte[] file = network().toByteArray();
    load(file);
    Fuzzer.run(1000, random -> Fuzzer.damage(random, file), ImportFuzzTest::load);
  }

  @Test
  void changedFields() {
    fuzzFields(List.of(network()));
  }

  @Test
  void changedFieldsOfTheConformanceCases() throws IOException {
    List<Message> models = new ArrayList<>();
    try (Stream<Path> files = Files.walk(OutsideData.path("onnx-cases/node"))) {
      for (Path file : files.filter(path -> path.endsWith("model.onnx")).sorted().toList()) {
        models.add(OnnxMl.ModelProto.parseFrom(Files.readAllBytes(file)));
      }
    }
    fuzzFields(models);
  }

  private static void fuzzFields(List<Message> models) {
    Fuzzer.run(
        1500,
        random -> {
          Message model = change(random, pick(random, models));
          return random.nextBoolean() ? model : change(random, model);
        },
        model -> load(model.toByteArray()));
  }

  private static void load(byte[] file) {
    OnnxModel model = OnnxModel.read(file, name -> new byte[8]);
    Network network = new Network(model.cutAt(model.outputNames()), Precision.FP32);
    network.outputTypes(
        Collections.nCopies(model.inputs().size(), TensorType.floats(Shape.UNKNOWN)));
    network.shapes();
  }

  private static Message network() {
    OnnxBuilder onnx = new OnnxBuilder();
    List<Integer> twos = List.of(2, 2);
    String x = onnx.convNorm(onnx.input("x", 1, 2, 8, 8), 2, 4, 1, 2);
    x = onnx.node("Pad", Map.of("mode", "reflect"), x, onnx.integers(0, 0, 1, 1, 0, 0, 1, 1));
    x = onnx.node("MaxPool", Map.of("kernel_shape", twos, "strides", twos, "dilations", twos), x);
    x = onnx.node("ConvTranspose", Map.of("strides", twos), x, onnx.floats(0, 1, 4, 4, 1, 1));
    x = onnx.node("Resize", Map.of("mode", "cubic"), x, "", "", onnx.integers(1, 4, 6, 6));
    x = onnx.node("DepthToSpace", Map.of("blocksize", 2), onnx.node("LRN", Map.of("size", 3), x));
    x = onnx.node("Tile", x, onnx.integers(1, 2, 1, 1));
    x =
        onnx.node(
            "Slice", x, onnx.integers(1), onnx.integers(9), onnx.integers(2), onnx.integers(2));
    x = onnx.node("Gather", Map.of("axis", 3), x, onnx.integers(0, 5));
    String halved = onnx.node("Div", onnx.node("Shape", x), onnx.integers(1, 2, 1, 1));
    x = onnx.node("Add", x, onnx.node("ConstantOfShape", halved), onnx.external("w.bin", 2));
    x = onnx.node("Reshape", onnx.node("Unsqueeze", x, onnx.integers(0)), onnx.integers(4, -1));
    return onnx.model(onnx.node("Softmax", onnx.node("Gemm", x, onnx.floats(0, 1, 4, 2))));
  }

  /** Changes, drops or repeats one field, at any depth. */
  private static Message change(Random random, Message message) {
    List<FieldDescriptor> fields = new ArrayList<>();
    message
        .getAllFields()
        .keySet()
        .forEach(field -> fields.addAll(Collections.nCopies(weight(field), field)));
    if (fields.isEmpty()) {
      return message;
    }
    FieldDescriptor field = pick(random, fields);
    if (!field.isRepeated()) {
      return message.toBuilder()
          .setField(field, other(random, field, message.getField(field)))
          .build();
    }
    List<Object> items = new ArrayList<>((List<?>) message.getField(field));
    int at = random.nextInt(items.size());
    switch (random.nextInt(12)) {
      case 0 -> items.remove(at);
      case 1 -> items.add(items.get(at));
      case 2 -> Collections.swap(items, 0, at);
      default -> items.set(at, other(random, field, items.get(at)));
    }
    return message.toBuilder().setField(field, items).build();
  }

  /** Most changes should get past the reader, to the operators. */
  private static int weight(FieldDescriptor field) {
    return List.of("graph", "node", "attribute", "ints", "i", "initializer", "int64_data", "shape")
            .contains(field.getName())
        ? 6
        : 1;
  }

  private static Object other(Random random, FieldDescriptor field, Object value) {
    return switch (field.getJavaType()) {
      case MESSAGE -> change(random, (Message) value);
      case LONG -> pick(random, NUMBERS);
      case INT -> random.nextInt(17);
      case FLOAT -> pick(random, List.of(0f, -1f, 1e-30f, 1e30f, Float.NaN, 1 / 0f));
      case ENUM -> pick(random, field.getEnumType().getValues());
      case STRING -> random.nextInt(4) == 0 ? "" : pick(random, OPERATORS);
      case BYTE_STRING -> otherBytes(random, ((ByteString) value).toByteArray());
      default -> value;
    };
  }

  private static ByteString otherBytes(Random random, byte[] bytes) {
    if (bytes.length >= 8) {
      ByteBuffer.wrap(bytes)
          .order(ByteOrder.LITTLE_ENDIAN)
          .putLong(8 * random.nextInt(bytes.length / 8), pick(random, NUMBERS));
    }
    return ByteString.copyFrom(bytes);
  }
}
