package io.convoy.spark.rows;

import static io.convoy.tensor.Checks.require;

import io.convoy.engine.RowPart;
import io.convoy.graph.RowFormat;
import io.convoy.image.ImageDecoder;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.Shape;
import io.convoy.tensor.TensorType;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** How to read one kind of input column. */
public sealed interface Input extends Serializable
    permits EncodedImage,
        ImageStruct,
        TensorStruct,
        QuantizedStruct,
        NestedArrays,
        FlatValues,
        SeveralInputs {

  /**
   * The reader for a column's type.
   *
   * @param shape the {@code shape} option
   */
  static Input of(DataType type, @Nullable Shape shape) {
    Optional<? extends Input> flat = FlatValues.of(type, shape);
    require(
        flat.isPresent() || shape == null,
        "Invalid shape option: it applies to a flat array or an ML vector, not to %s",
        type.simpleString());
    return Stream.of(
            flat,
            EncodedImage.of(type),
            ImageStruct.of(type),
            TensorStruct.of(type),
            QuantizedStruct.of(type),
            NestedArrays.of(type))
        .<Input>flatMap(Optional::stream)
        .findFirst()
        .orElseThrow(() ->
            new IllegalArgumentException(
                "Invalid input type "
                    + type.simpleString()
                    + ": expected an encoded image (binary), Spark's image struct, a tensor (struct<shape, data>), nested arrays of numbers, or an ML vector"));
  }

  /** The formats of a row that is one tensor. */
  static List<RowFormat> tensor(Shape shape, @Nullable Quantization quantization) {
    return List.of(new RowFormat.OfTensor(new TensorType(shape, quantization)));
  }

  /** The type that the column is cast to first, such as floats in place of doubles. */
  DataType castFrom(DataType type);

  /** What is known of the rows before any is seen. Each list is one possibility. */
  List<List<RowFormat>> possibleFormats();

  /**
   * Reads a value that is not null, which must stay as it is until the parts are in a batch.
   *
   * @throws BadInputException if the value is unreadable
   */
  List<RowPart> read(Object value, ImageDecoder decoder);

  default boolean isImage() {
    return false;
  }

  /** The file that a value itself says it came from, or nothing. */
  default String origin(Object value) {
    return "";
  }
}
