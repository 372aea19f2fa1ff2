package io.convoy.spark.rows;

import io.convoy.engine.RowPart;
import io.convoy.graph.RowFormat;
import io.convoy.image.ImageDecoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;

/** The bytes of an image file, as an array or a slice of one. */
record EncodedImage() implements Input {
  static Optional<EncodedImage> of(DataType type) {
    return type instanceof BinaryType || type instanceof NullType
        ? Optional.of(new EncodedImage())
        : Optional.empty();
  }

  @Override
  public DataType castFrom(DataType type) {
    return DataTypes.BinaryType;
  }

  @Override
  public List<List<RowFormat>> possibleFormats() {
    return List.of(List.of(RowFormat.OfImage.ANY));
  }

  @Override
  public List<RowPart> read(Object value, ImageDecoder decoder) {
    ByteBuffer file = value instanceof ByteBuffer lent ? lent : ByteBuffer.wrap((byte[]) value);
    return List.of(new RowPart.OfFile(file, decoder));
  }

  @Override
  public boolean isImage() {
    return true;
  }
}
