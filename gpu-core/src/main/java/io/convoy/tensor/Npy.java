package io.convoy.tensor;

import static io.convoy.tensor.Checks.require;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** NumPy's {@code .npy} format, in which weights arrive from files and from every client. */
public final class Npy {
  private static final byte[] MAGIC = {(byte) 0x93, 'N', 'U', 'M', 'P', 'Y'};
  private static final Pattern TYPE = Pattern.compile("'descr': *'([<>|=])(f[248]|[iu][1248]|b1)'");
  private static final Pattern SHAPE =
      Pattern.compile("'shape': *\\(((?:\\d{1,9}L?(?:, *|(?=\\)))){0,32})\\)");
  private static final Pattern FORTRAN = Pattern.compile("'fortran_order': *True");

  private Npy() {}

  /** Floats of every width become float32, and integers int32. The file must not change later. */
  public static Tensor read(byte[] file) {
    require(
        file.length >= 12 && Arrays.equals(file, 0, MAGIC.length, MAGIC, 0, MAGIC.length),
        "Invalid .npy data: it does not start with NumPy's signature (save one array with numpy.save, not an .npz archive or a checkpoint)");
    ByteBuffer in = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).position(8);
    long headerLength =
        file[6] == 1 ? Short.toUnsignedInt(in.getShort()) : Integer.toUnsignedLong(in.getInt());
    require(headerLength <= in.remaining(), "Invalid .npy data: its header is cut short");
    String header =
        new String(file, in.position(), (int) headerLength, StandardCharsets.ISO_8859_1);
    Matcher type = TYPE.matcher(header);
    Matcher extents = SHAPE.matcher(header);
    require(type.find(), "Invalid .npy data: its elements must be floats, integers or booleans");
    require(extents.find(), "Invalid .npy data: its header has no usable shape");
    Shape shape =
        new Shape(
            Pattern.compile("\\d+")
                .matcher(extents.group(1))
                .results()
                .map(digits -> Integer.valueOf(digits.group()))
                .toList());

    String code = type.group(2);
    int width = code.charAt(1) - '0';
    ByteBuffer data =
        in.position(in.position() + (int) headerLength)
            .slice()
            .order(type.group(1).equals(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    require(
        data.remaining() % width == 0 && data.remaining() / width == shape.size(),
        "Invalid .npy data: %s bytes do not hold shape %s of type %s",
        data.remaining(),
        shape,
        code);
    require(
        shape.size() <= Tensor.MOST_ELEMENTS,
        "Invalid .npy data: shape %s has over %s elements",
        shape,
        Tensor.MOST_ELEMENTS);
    boolean byColumn = FORTRAN.matcher(header).find();
    if (code.equals("f4") && data.order() == ByteOrder.LITTLE_ENDIAN && !byColumn) {
      return Tensor.over(ElementType.FLOAT32, shape, data);
    }
    IntUnaryOperator source = byColumn ? index -> columnMajor(shape, index) : index -> index;
    if (code.charAt(0) == 'f') {
      return Tensor.generate(shape, i -> floatAt(data, width, source.applyAsInt(i)));
    }
    return Tensor.ofInts(
        shape,
        IntStream.range(0, (int) shape.size())
            .map(i -> intAt(data, code, source.applyAsInt(i)))
            .toArray());
  }

  public static byte[] write(Tensor tensor) {
    String code =
        switch (tensor.type()) {
          case FLOAT32 -> "<f4";
          case INT32 -> "<i4";
          case UINT8 -> "|u1";
          case INT8 -> "|i1";
        };
    String extents =
        tensor.shape().extents().stream()
            .map(extent -> extent + ", ")
            .collect(Collectors.joining());
    String header =
        "{'descr': '" + code + "', 'fortran_order': False, 'shape': (" + extents + "), }";
    header += " ".repeat(63 - (10 + header.length()) % 64) + "\n";
    return ByteBuffer.allocate(10 + header.length() + tensor.bytes().remaining())
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(MAGIC)
        .putShort((short) 1)
        .putShort((short) header.length())
        .put(header.getBytes(StandardCharsets.ISO_8859_1))
        .put(tensor.bytes())
        .array();
  }

  private static int columnMajor(Shape shape, int rowMajor) {
    int index = 0;
    for (int axis = shape.rank() - 1; axis >= 0; axis--) {
      index = index * shape.extent(axis) + rowMajor % shape.extent(axis);
      rowMajor /= shape.extent(axis);
    }
    return index;
  }

  private static double floatAt(ByteBuffer data, int width, int index) {
    return switch (width) {
      case 2 -> Half.toFloat(data.getShort(2 * index));
      case 4 -> data.getFloat(4 * index);
      default -> data.getDouble(8 * index);
    };
  }

  private static int intAt(ByteBuffer data, String code, int index) {
    long value =
        switch (code) {
          case "i1" -> data.get(index);
          case "u1", "b1" -> Byte.toUnsignedInt(data.get(index));
          case "i2" -> data.getShort(2 * index);
          case "u2" -> Short.toUnsignedInt(data.getShort(2 * index));
          case "i4" -> data.getInt(4 * index);
          case "u4" -> Integer.toUnsignedLong(data.getInt(4 * index));
          default -> data.getLong(8 * index);
        };
    if (value != (int) value || (value < 0 && code.charAt(0) != 'i')) {
      throw new IllegalArgumentException(
          "Invalid .npy data: element " + index + " does not fit in 32 bits");
    }
    return (int) value;
  }
}
