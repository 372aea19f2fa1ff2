package io.convoy.spark.sql;

import static io.convoy.tensor.Checks.require;

import io.convoy.engine.RowPart;
import io.convoy.image.ImageDecoder;
import io.convoy.image.ImageEncoder;
import io.convoy.options.Options;
import io.convoy.spark.OnError;
import io.convoy.spark.executor.Settings;
import io.convoy.spark.plan.ConvoyCall;
import io.convoy.spark.plan.JavaExpression;
import io.convoy.spark.plan.Program;
import io.convoy.spark.rows.Input;
import io.convoy.tensor.BadInputException;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** An image as the bytes of a file, made on the host. */
public final class Encode extends JavaExpression {
  private static final long serialVersionUID = 1L;

  public record Encoding(Input input, ImageEncoder encoder, OnError onError)
      implements Serializable {}

  private final Encoding encoding;

  public Encode(Expression image, Encoding encoding) {
    super(image);
    this.encoding = encoding;
  }

  static Encode of(Expression image, Options options) {
    ImageEncoder encoder = ImageEncoder.of(options);
    OnError onError = options.choice("on_error", OnError.FAIL);
    options.rejectUnknown();
    Input input = Input.of(image.dataType(), null);
    require(
        input.isImage(),
        "Invalid image of type %s: turn a tensor into an image with to_image",
        image.dataType().simpleString());
    return new Encode(
        Constants.cast(inheriting(image, onError), input.castFrom(image.dataType())),
        new Encoding(input, encoder, onError));
  }

  /** Gives {@code on_error} to the inner calls that have none of their own. */
  private static Expression inheriting(Expression inner, OnError onError) {
    if (onError == OnError.NULL
        && inner instanceof ConvoyCall call
        && call.program().onError() == null) {
      Program program = call.program();
      return new ConvoyCall(
          inheriting(call.child(), onError),
          call.prettyName(),
          program.then(List.of(), program.output(), onError));
    }
    return inner;
  }

  @Override
  public @Nullable Object eval(InternalRow row) {
    Object value = child.eval(row);
    if (value == null) {
      return null;
    }
    ImageDecoder decoder = new ImageDecoder(Settings.ofSession().maxPixels());
    try {
      return value instanceof byte[] file
          ? encoding.encoder.encode(decoder.decode(file), ImageDecoder.profile(file))
          : encoding.encoder.encode(
              ((RowPart.OfImage) encoding.input.read(value, decoder).get(0)).pixels());
    } catch (BadInputException e) {
      if (encoding.onError == OnError.NULL) {
        return null;
      }
      String file = InputFileBlockHolder.getInputFilePath().toString();
      throw new BadInputException(
          e.getMessage() + (file.isEmpty() ? "" : ". The row is from " + file), e);
    }
  }

  /** From Spark 4.2 on, this keeps the optimiser from copying the call into filters. */
  @SuppressWarnings("MissingOverride")
  public boolean expensive() {
    return true;
  }

  @Override
  public boolean nullable() {
    return child.nullable() || encoding.onError == OnError.NULL;
  }

  @Override
  public DataType dataType() {
    return DataTypes.BinaryType;
  }

  @Override
  public String prettyName() {
    return "convoy_encode";
  }

  @Override
  public String toString() {
    return prettyName() + "(" + child + ", " + encoding.encoder.format() + ")";
  }

  @Override
  protected List<Object> fields() {
    return List.of(child, encoding);
  }

  @Override
  protected JavaExpression over(Expression image) {
    return new Encode(image, encoding);
  }
}
