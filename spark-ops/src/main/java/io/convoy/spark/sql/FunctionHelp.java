package io.convoy.spark.sql;

/** What {@code DESCRIBE FUNCTION} says. The examples read a view of the source convoy_images. */
record FunctionHelp(String summary, String arguments, String example) {
  private static final String INPUT =
      """
      * input - an image file's bytes, Spark's image struct, a tensor (struct<shape, data>),
          nested arrays, or a flat array or ML vector with the option shape.
      """;
  private static final String IMAGE = "* input - an image file's bytes, or Spark's image struct.\n";
  private static final String OPTIONS =
      "* options - a map of constant strings, with JSON for lists. Defaults come first.\n";
  private static final String ON_ERROR =
      "    on_error: fail, null. For an unreadable image or a row of the wrong shape.\n";
  private static final String CONVOLUTION =
      OPTIONS
          + """
              bias: one number for each output channel.
              stride, dilation: 1, a number, [y, x].
              padding: valid, same, a number, [y, x], [top, left, bottom, right].
              groups: 1. transposed: false, true. output_padding: 0. rounding: floor, ceil.
              activation: identity, relu, relu6, leaky_relu:0.1, clip:-1,1, sigmoid, gelu and more.
              layout: chw, hwc. precision: fp32, tf32, fp16.
              algorithm: auto, indirect, gemm, winograd, depthwise.
              On a quantised tensor: weight_scale, weight_zero_point, output_scale,
                output_zero_point, and requantize (acl, tflite or onnx).
          """
          + ON_ERROR;
  private static final String MODEL = "* model - the path or the bytes of an ONNX file.\n";

  static FunctionHelp of(SqlFunction function) {
    return switch (function) {
      case CONV2D ->
          new FunctionHelp(
              "Convolves an image or a tensor, and gives a tensor.",
              INPUT + weights("[outputs, inputs / groups, height, width]") + CONVOLUTION,
              "SELECT _FUNC_(content, 'filters.npy', map('padding', 'same')) FROM photos");
      case DEPTHWISE_CONV2D ->
          new FunctionHelp(
              "Convolves each channel with its own filters, and gives a tensor.",
              INPUT + weights("[channels * multiplier, 1, height, width]") + CONVOLUTION,
              "SELECT _FUNC_(array(array(array(1, 4, 9))), array(array(array(array(-1, 1)))))");
      case QUANTIZE ->
          new FunctionHelp(
              "Gives the quantised tensor round(x / scale) + zero_point, saturated.",
              INPUT
                  + OPTIONS
                  + "    scale: required. zero_point: 0. dtype: uint8, int8.\n"
                  + ON_ERROR,
              "SELECT _FUNC_(content, map('scale', '2', 'dtype', 'int8')) FROM photos");
      case DEQUANTIZE ->
          new FunctionHelp(
              "Turns a quantised tensor back into floats.",
              "* input - a struct<shape, data, dtype, scale, zero_point>.\n" + OPTIONS + ON_ERROR,
              "SELECT _FUNC_(convoy_quantize(content, map('scale', '2'))) FROM photos");
      case PREDICT ->
          new FunctionHelp(
              "Runs an ONNX model, and gives an array of floats, a tensor or a struct of those.",
              INPUT
                  + MODEL
                  + OPTIONS
                  + """
                      preprocess: required for images. imagenet, none, JSON, or the path of a
                        timm config.json or a Hugging Face preprocessor_config.json.
                      output: the model's outputs, any tensor's name, a list of names.
                      pool: none, avg. normalize: none, l2. precision: fp32, tf32, fp16.
                  """
                  + ON_ERROR,
              "SELECT _FUNC_(content, 'resnet50.onnx', map('preprocess', 'imagenet')) FROM photos");
      case TOP_K ->
          new FunctionHelp(
              "Gives the k highest scores, as array<struct<index, label, score>>.",
              """
              * scores - an array of numbers. Ties go to the lowest index, and NaN comes last.
              * k - a constant integer.
              """
                  + OPTIONS
                  + "    activation: none, softmax, sigmoid. labels: one string for each score.\n",
              "SELECT _FUNC_(array(0.5, 2), 1, map('labels', '[\"cat\", \"dog\"]'))");
      case MODEL_INFO ->
          new FunctionHelp(
              "Gives the names and shapes of an ONNX model's inputs, outputs and other tensors.",
              MODEL,
              "SELECT _FUNC_('resnet50.onnx').outputs");
      case DECODE ->
          new FunctionHelp(
              "Decodes JPEG, PNG, TIFF, BMP, GIF or WebP, upright, into an image or a tensor.",
              IMAGE
                  + OPTIONS
                  + """
                      mode: rgb, grey, rgba, unchanged (every band as stored, as a tensor).
                      result: image, tensor (which keeps 16-bit values).
                  """
                  + ON_ERROR,
              "SELECT _FUNC_(content, map('mode', 'grey')) FROM photos");
      case RESIZE ->
          new FunctionHelp(
              "Resizes and crops an image, exactly as Pillow and torchvision do.",
              IMAGE
                  + OPTIONS
                  + """
                      size: the shorter side, or [height, width].
                      method: bilinear, bicubic, nearest.
                      crop: a side, or [height, width], kept from the centre.
                  """
                  + ON_ERROR,
              "SELECT _FUNC_(content, map('size', '256', 'crop', '224')) FROM photos");
      case FILTER ->
          new FunctionHelp(
              "Correlates each channel of an image or a tensor with a 2-D kernel.",
              INPUT
                  + """
                  * kernel - gaussian:SIGMA, box:SIDE, sobel, sobel_x, sobel_y, sharpen, laplacian,
                      an array of rows of numbers, or the path of a .npy file.
                  """
                  + OPTIONS
                  + """
                      border: reflect101, replicate, zero.
                      result: the input's kind, image (rounded and saturated), tensor.
                  """
                  + ON_ERROR,
              "SELECT _FUNC_(content, 'gaussian:2.0') FROM photos");
      case TO_IMAGE ->
          new FunctionHelp(
              "Rounds and saturates a tensor into Spark's image struct.",
              "* tensor - [1, 3 or 4 channels, height, width], red first, or [height, width].\n"
                  + OPTIONS
                  + """
                      range: [0, 255]. The values that become black and white.
                      argmax: false, true (a mask of each pixel's highest channel).
                  """
                  + ON_ERROR,
              "SELECT _FUNC_(array(array(0, 0.5, 1)), map('range', '[0, 1]'))");
      case ENCODE ->
          new FunctionHelp(
              "Gives the bytes of a PNG or JPEG file.",
              "* image - Spark's image struct, or the bytes of another image file.\n"
                  + OPTIONS
                  + "    format: png, jpeg. quality: 95, from 1 to 100, for JPEG.\n"
                  + ON_ERROR,
              "SELECT _FUNC_(convoy_filter(content, 'sharpen'), map('format', 'jpeg')) FROM photos");
      case IMAGE_INFO ->
          new FunctionHelp(
              "Gives struct<format, height, width, channels, bits, error>, and never fails.",
              "* file - an image file's bytes. error is null if it can be read.\n"
                  + OPTIONS
                  + "    check: pixels, header (quick, but blind to damage after the header).\n",
              "SELECT path FROM photos WHERE _FUNC_(content).error IS NOT NULL");
    };
  }

  private static String weights(String shape) {
    return "* weights - " + shape + ", as nested arrays or the path of a .npy file.\n";
  }
}
