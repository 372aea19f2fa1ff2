package io.convoy.onnx;

import static io.convoy.tensor.Checks.require;

import ai.onnx.proto.OnnxMl;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.UnsafeByteOperations;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Half;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/** From the bytes of an ONNX file to an {@link OnnxModel}. */
final class OnnxReader {
  private static final int OLDEST_OPSET = 6;
  private static final int NEWEST_OPSET = 25;

  private final Function<String, byte[]> siblings;
  private final Map<String, byte[]> external = new HashMap<>();
  private long weightCount;

  OnnxReader(Function<String, byte[]> siblings) {
    this.siblings = siblings;
  }

  OnnxModel read(byte[] file) {
    OnnxMl.ModelProto model = parse(file);
    long opset =
        model.getOpsetImportList().stream()
            .filter(set -> isStandard(set.getDomain()))
            .mapToLong(OnnxMl.OperatorSetIdProto::getVersion)
            .findFirst()
            .orElse(0);
    require(
        opset >= OLDEST_OPSET && opset <= NEWEST_OPSET,
        "Invalid model: it uses opset %s, and Convoy reads %s to %s",
        opset,
        OLDEST_OPSET,
        NEWEST_OPSET);
    OnnxMl.GraphProto graph = model.getGraph();
    Map<String, OnnxModel.Stored> weights = weightsOf(graph);
    return new OnnxModel(
        (int) opset,
        graph.getInputList().stream()
            .filter(input -> !weights.containsKey(input.getName()))
            .map(OnnxReader::port)
            .toList(),
        graph.getOutputList().stream().map(OnnxReader::port).toList(),
        graph.getNodeList().stream().map(this::operator).toList(),
        weights);
  }

  private Map<String, OnnxModel.Stored> weightsOf(OnnxMl.GraphProto graph) {
    require(
        graph.getSparseInitializerCount() == 0,
        "Invalid model: it has sparse weights, which Convoy does not read");
    Map<String, OnnxModel.Stored> weights = new TreeMap<>();
    graph.getInitializerList().forEach(tensor -> weights.put(tensor.getName(), stored(tensor)));
    return weights;
  }

  private OnnxModel.Body body(OnnxMl.GraphProto graph) {
    return new OnnxModel.Body(
        graph.getInputList().stream().map(OnnxMl.ValueInfoProto::getName).toList(),
        graph.getOutputList().stream().map(OnnxMl.ValueInfoProto::getName).toList(),
        graph.getNodeList().stream().map(this::operator).toList(),
        weightsOf(graph));
  }

  private static OnnxMl.ModelProto parse(byte[] file) {
    try {
      Parts.requireFew(file);
      // Weights stay where they are in the file.
      CodedInputStream in = UnsafeByteOperations.unsafeWrap(file).newCodedInput();
      in.enableAliasing(true);
      OnnxMl.ModelProto model = OnnxMl.ModelProto.parseFrom(in);
      require(model.getGraph().getOutputCount() > 0, "Invalid model: %s", whatItIs(file));
      return model;
    } catch (IOException e) {
      throw new IllegalArgumentException("Invalid model: " + whatItIs(file), e);
    }
  }

  private static String whatItIs(byte[] file) {
    String start = new String(file, 0, Math.min(64, file.length), StandardCharsets.ISO_8859_1);
    if (start.startsWith("version https://git-lfs")) {
      return "it is a Git LFS pointer, not the file itself. Fetch that with git lfs pull";
    }
    if (start.startsWith("PK\3\4") || start.startsWith("\u0080\2")) {
      return "it is a PyTorch checkpoint or another archive, not ONNX. Export it with torch.onnx.export";
    }
    if (start.startsWith("{\"", 8)) {
      return "it is a safetensors file, which holds weights but no network. Export the model with torch.onnx.export";
    }
    return file.length == 0
        ? "the file is empty"
        : start.stripLeading().startsWith("<")
            ? "it is a web page, not ONNX"
            : "it is not an ONNX file, or it is damaged or cut short";
  }

  private static boolean isStandard(String domain) {
    return domain.isEmpty() || domain.equals("ai.onnx");
  }

  private static OnnxModel.Port port(OnnxMl.ValueInfoProto info) {
    OnnxMl.TypeProto.Tensor type = info.getType().getTensorType();
    require(
        type.getShape().getDimCount() <= Limits.RANK,
        "Cannot run the model: '%s' has over %s axes, which is Convoy's limit",
        info.getName(),
        Limits.RANK);
    List<Integer> extents =
        type.getShape().getDimList().stream()
            .map(dim -> dim.getDimValue() > 0 ? saturated(dim.getDimValue()) : Shape.UNKNOWN)
            .toList();
    return new OnnxModel.Port(
        info.getName(), type.getElemType(), type.hasShape() ? new Shape(extents) : null);
  }

  private OnnxModel.Operator operator(OnnxMl.NodeProto node) {
    Map<String, Object> attributes = new TreeMap<>();
    node.getAttributeList()
        .forEach(attribute -> attributes.put(attribute.getName(), value(attribute)));
    return new OnnxModel.Operator(
        (isStandard(node.getDomain()) ? "" : node.getDomain() + ".") + node.getOpType(),
        node.getName().isEmpty() && node.getOutputCount() > 0 ? node.getOutput(0) : node.getName(),
        List.copyOf(node.getInputList()),
        List.copyOf(node.getOutputList()),
        attributes);
  }

  private Object value(OnnxMl.AttributeProto attribute) {
    return switch (attribute.getType()) {
      case INT -> List.of((double) attribute.getI());
      case FLOAT -> List.of((double) attribute.getF());
      case INTS -> attribute.getIntsList().stream().map(Long::doubleValue).toList();
      case FLOATS -> attribute.getFloatsList().stream().map(Float::doubleValue).toList();
      case STRING -> attribute.getS().toStringUtf8();
      case GRAPH -> body(attribute.getG());
      case TENSOR -> stored(attribute.getT());
      default -> attribute.getType().name();
    };
  }

  private OnnxModel.Stored stored(OnnxMl.TensorProto tensor) {
    Kind kind;
    try {
      kind = Kind.of(tensor.getDataType());
    } catch (IllegalArgumentException e) {
      // Reported with the nodes that use it, beside whatever else is unsupported.
      return new OnnxModel.Stored(Kind.FLOAT, Tensor.of(Shape.of(0)), e.getMessage());
    }
    Shape shape = new Shape(tensor.getDimsList().stream().map(OnnxReader::saturated).toList());
    require(
        shape.rank() <= Limits.RANK && shape.extents().stream().allMatch(extent -> extent >= 0),
        "Invalid model: the weights '%s' need a shape of up to %s extents, none negative",
        tensor.getName(),
        Limits.RANK);
    weightCount += Math.min(shape.size(), Limits.WEIGHTS + 1L);
    require(
        weightCount <= Limits.WEIGHTS,
        "Cannot run the model: it has over %s weights, which is Convoy's limit",
        Limits.WEIGHTS);
    boolean isExternal = tensor.getDataLocation() == OnnxMl.TensorProto.DataLocation.EXTERNAL;
    ByteBuffer raw =
        isExternal
            ? externalBytes(tensor)
            : tensor.hasRawData() ? Backing.of(tensor.getRawData()) : listedBytes(tensor);
    raw = raw.slice().order(ByteOrder.LITTLE_ENDIAN);
    int width = widthOf(tensor.getDataType());
    require(
        raw.remaining() % width == 0 && raw.remaining() / width == shape.size(),
        "Invalid model: the weights '%s' have %s bytes, which do not fit their shape %s",
        tensor.getName(),
        raw.remaining(),
        shape);
    return new OnnxModel.Stored(kind, decode(tensor.getDataType(), shape, raw), null);
  }

  /** Sizes and indices are all that int64 holds in a CNN, with its extremes for "no bound". */
  private static Tensor decode(int type, Shape shape, ByteBuffer raw) {
    return switch (type) {
      case 1 -> Tensor.over(ElementType.FLOAT32, shape, raw);
      case 2, 9 -> Tensor.over(ElementType.UINT8, shape, raw);
      case 3 -> Tensor.over(ElementType.INT8, shape, raw);
      case 6 -> Tensor.over(ElementType.INT32, shape, raw);
      case 7 ->
          Tensor.ofInts(
              shape,
              IntStream.range(0, (int) shape.size())
                  .map(i -> saturated(raw.getLong(8 * i)))
                  .toArray());
      case 10 -> Tensor.generate(shape, i -> Half.toFloat(raw.getShort(2 * i)));
      default -> Tensor.generate(shape, i -> raw.getDouble(8 * i));
    };
  }

  private static int widthOf(int type) {
    return switch (type) {
      case 2, 3, 9 -> 1;
      case 10 -> 2;
      case 1, 6 -> 4;
      default -> 8;
    };
  }

  /** The typed lists, in which everything narrower than 32 bits takes an int32. */
  private static ByteBuffer listedBytes(OnnxMl.TensorProto tensor) {
    int width = widthOf(tensor.getDataType());
    long length =
        4L * tensor.getFloatDataCount()
            + (long) width * tensor.getInt32DataCount()
            + 8L * (tensor.getInt64DataCount() + tensor.getDoubleDataCount());
    require(
        length <= 4L * Limits.WEIGHTS,
        "Invalid model: the weights '%s' have more values than their shape",
        tensor.getName());
    // The last int32 is written whole, however narrow its type.
    ByteBuffer bytes = ByteBuffer.allocate((int) length + 4).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; i < tensor.getFloatDataCount(); i++) {
      bytes.putFloat(tensor.getFloatData(i));
    }
    tensor.getDoubleDataList().forEach(bytes::putDouble);
    tensor.getInt64DataList().forEach(bytes::putLong);
    tensor
        .getInt32DataList()
        .forEach(value -> bytes.putInt(value).position(bytes.position() - 4 + width));
    return bytes.flip();
  }

  private ByteBuffer externalBytes(OnnxMl.TensorProto tensor) {
    Map<String, String> entries = new HashMap<>();
    tensor.getExternalDataList().forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
    String location = entries.getOrDefault("location", "");
    require(
        !location.isEmpty()
            && !location.startsWith("/")
            && !location.contains(":")
            && !location.contains("\\")
            && !List.of(location.split("/", -1)).contains(".."),
        "Invalid model: the weights '%s' are said to be in '%s', which is not a path inside the model's folder",
        tensor.getName(),
        location);
    byte[] file = external.computeIfAbsent(location, siblings);
    long offset = count(entries.getOrDefault("offset", "0"));
    long length =
        entries.containsKey("length") ? count(entries.get("length")) : file.length - offset;
    require(
        offset >= 0 && length >= 0 && length <= file.length - offset,
        "Invalid model: '%s' has %s bytes, too few for the weights '%s'. It may be cut short, or a Git LFS pointer",
        location,
        file.length,
        tensor.getName());
    return ByteBuffer.wrap(file, (int) offset, (int) length);
  }

  private static long count(String digits) {
    require(
        digits.matches("\\d{1,18}"), "Invalid model: an external offset or length is no number");
    return Long.parseLong(digits);
  }

  private static int saturated(long value) {
    return (int) Math.max(-Integer.MAX_VALUE, Math.min(Integer.MAX_VALUE, value));
  }
}
