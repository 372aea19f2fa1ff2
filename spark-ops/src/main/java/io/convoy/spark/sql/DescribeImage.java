package io.convoy.spark.sql;

import static io.convoy.tensor.Checks.require;

import io.convoy.image.ImageDecoder;
import io.convoy.image.ImageFormat;
import io.convoy.image.ImageInfo;
import io.convoy.options.Options;
import io.convoy.spark.executor.Settings;
import io.convoy.spark.plan.JavaExpression;
import io.convoy.tensor.BadInputException;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** What a file is, or why it cannot be read. It never fails a query. */
public final class DescribeImage extends JavaExpression {
  private static final long serialVersionUID = 1L;
  private static final DataType RESULT =
      StructType.fromDDL(
          "format string, height int, width int, channels int, bits int, error string");

  /** How much of the file is checked. */
  public enum Check {
    PIXELS,
    HEADER
  }

  private final Check check;

  public DescribeImage(Expression file, Check check) {
    super(file);
    this.check = check;
  }

  static DescribeImage of(Expression file, Options options) {
    require(
        file.dataType() instanceof BinaryType || file.dataType() instanceof NullType,
        "Invalid input type %s: expected the bytes of an image file (binary)",
        file.dataType().simpleString());
    Check check = options.choice("check", Check.PIXELS);
    options.rejectUnknown();
    return new DescribeImage(Constants.cast(file, DataTypes.BinaryType), check);
  }

  @Override
  public @Nullable Object eval(InternalRow row) {
    if (!(child.eval(row) instanceof byte[] file)) {
      return null;
    }
    InternalRow result = new GenericInternalRow(6);
    ImageFormat.ofContent(file)
        .map(format -> UTF8String.fromString(format.name().toLowerCase(Locale.ROOT)))
        .ifPresent(format -> result.update(0, format));
    try {
      ImageInfo info = ImageDecoder.header(file);
      result.setInt(1, info.height());
      result.setInt(2, info.width());
      result.setInt(3, info.channels());
      result.setInt(4, info.bits());
      if (check == Check.PIXELS) {
        new ImageDecoder(Settings.ofSession().maxPixels()).decodeBands(file);
      }
    } catch (BadInputException e) {
      result.update(5, UTF8String.fromString(e.getMessage()));
    }
    return result;
  }

  @Override
  public boolean nullable() {
    return child.nullable();
  }

  @Override
  public DataType dataType() {
    return RESULT;
  }

  @Override
  public String prettyName() {
    return "convoy_image_info";
  }

  @Override
  public String toString() {
    return prettyName() + "(" + child + ")";
  }

  @Override
  protected List<Object> fields() {
    return List.of(child, check);
  }

  @Override
  protected JavaExpression over(Expression file) {
    return new DescribeImage(file, check);
  }
}
