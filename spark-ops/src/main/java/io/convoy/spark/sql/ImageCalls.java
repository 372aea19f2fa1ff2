package io.convoy.spark.sql;

import io.convoy.graph.image.FilterKernel;
import io.convoy.options.ImageSteps;
import io.convoy.options.Options;
import io.convoy.spark.plan.ConvoyCall;
import java.util.Locale;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.StringType;

/** Makes the calls that take or give images. */
final class ImageCalls {
  private ImageCalls() {}

  static ConvoyCall decode(Call call, Options options) {
    return call.toSteps(ImageSteps.decode(options));
  }

  static ConvoyCall resize(Call call, Options options) {
    return call.toSteps(ImageSteps.resize(options));
  }

  /** The kernel is a name, or weights in any of their forms. */
  static ConvoyCall filter(Call call, Expression kernel, Options options) {
    String text =
        kernel.dataType() instanceof StringType
            ? Constants.value(kernel, "kernel").toString()
            : null;
    FilterKernel parsed =
        text == null || text.toLowerCase(Locale.ROOT).endsWith(".npy")
            ? FilterKernel.of(call.constants().weights(kernel))
            : ImageSteps.kernel(text);
    return call.toSteps(ImageSteps.filter(parsed, call.input().isImage(), options));
  }

  static ConvoyCall toImage(Call call, Options options) {
    return call.toSteps(ImageSteps.toImage(options));
  }
}
