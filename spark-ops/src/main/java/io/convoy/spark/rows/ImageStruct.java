package io.convoy.spark.rows;

import io.convoy.engine.RowPart;
import io.convoy.graph.RowFormat;
import io.convoy.image.ImageDecoder;
import io.convoy.image.PixelOrder;
import io.convoy.image.Pixels;
import io.convoy.tensor.BadInputException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Spark's image struct: 8-bit grey, BGR or BGRA.
 *
 * @param originAt the position of the field {@code origin}, or -1
 */
record ImageStruct(Fields fields, int originAt) implements Input {
  private static final StructType WANTED =
      new StructType()
          .add("height", DataTypes.IntegerType)
          .add("width", DataTypes.IntegerType)
          .add("nChannels", DataTypes.IntegerType)
          .add("data", DataTypes.BinaryType);

  static Optional<ImageStruct> of(DataType type) {
    int originAt =
        Fields.find(type, new StructType().add("origin", DataTypes.StringType))
            .map(origin -> origin.ordinals().get(0))
            .orElse(-1);
    return Fields.find(type, WANTED).map(fields -> new ImageStruct(fields, originAt));
  }

  @Override
  public DataType castFrom(DataType type) {
    return fields.castFrom(type);
  }

  @Override
  public List<List<RowFormat>> possibleFormats() {
    return List.of(List.of(RowFormat.OfImage.ANY));
  }

  @Override
  public List<RowPart> read(Object value, ImageDecoder decoder) {
    int channels = (Integer) fields.get(value, "nChannels");
    PixelOrder order =
        switch (channels) {
          case 1 -> PixelOrder.GREY;
          case 3 -> PixelOrder.BGR;
          case 4 -> PixelOrder.BGRA;
          case -1 ->
              throw new BadInputException(
                  "Cannot read the image: Spark's image source could not decode it");
          default ->
              throw new BadInputException(
                  "Invalid image: it has " + channels + " channels, not 1, 3 or 4");
        };
    return List.of(
        new RowPart.OfImage(
            new Pixels(
                (Integer) fields.get(value, "height"),
                (Integer) fields.get(value, "width"),
                order,
                (byte[]) fields.get(value, "data"))));
  }

  @Override
  public boolean isImage() {
    return true;
  }

  @Override
  public String origin(Object value) {
    InternalRow row = (InternalRow) value;
    return originAt < 0 || row.isNullAt(originAt) ? "" : row.getString(originAt);
  }
}
