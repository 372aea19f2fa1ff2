package io.convoy.spark;

import io.convoy.spark.files.ImageSource;
import java.util.Arrays;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.functions;

/**
 * Convoy's column functions. The session needs {@code spark.plugins=io.convoy.spark.ConvoyPlugin}.
 *
 * <p>An input is an encoded image, Spark's image struct, a tensor ({@code struct<shape, data>}),
 * nested arrays, or a flat array or ML vector with a {@code shape}. Null gives null. An image is
 * RGB, from 0 to 255. Weights and options are checked when the query is analysed.
 */
public final class Convoy {
  private Convoy() {}

  /** Convolves each row with weights {@code [outputs, inputs, height, width]}, giving a tensor. */
  public static Column conv2d(Column input, Weights weights) {
    return conv2d(input, weights, ConvOptions.DEFAULTS);
  }

  public static Column conv2d(Column input, Weights weights, ConvOptions options) {
    return functions.call_function(
        "convoy_conv2d", input, weights.column(), options.settings().column());
  }

  /**
   * Filters each channel on its own, with weights {@code [channels * multiplier, 1, height,
   * width]}.
   */
  public static Column depthwiseConv2d(Column input, Weights weights) {
    return depthwiseConv2d(input, weights, ConvOptions.DEFAULTS);
  }

  public static Column depthwiseConv2d(Column input, Weights weights, ConvOptions options) {
    return functions.call_function(
        "convoy_depthwise_conv2d", input, weights.column(), options.settings().column());
  }

  /** Gives a quantised tensor: {@code clamp(round(x / scale) + zeroPoint)}, ties to even. */
  public static Column quantize(Column input, QuantizeOptions options) {
    return functions.call_function("convoy_quantize", input, options.settings().column());
  }

  /** Turns a quantised tensor back into floats. */
  public static Column dequantize(Column input) {
    return functions.call_function("convoy_dequantize", input);
  }

  /**
   * Runs a model on each row. The result is an array where only its first axis can exceed 1, and
   * otherwise a tensor; several outputs give a struct of those.
   */
  public static Column predict(Column input, Model model) {
    return functions.call_function(
        "convoy_predict", input, model.column(), model.settings().column());
  }

  /** Decodes a file into Spark's image struct, with three channels. */
  public static Column decode(Column input) {
    return decode(input, DecodeOptions.RGB);
  }

  public static Column decode(Column input, DecodeOptions options) {
    return functions.call_function("convoy_decode", input, options.settings().column());
  }

  /** Scales an image's shorter side to {@code size}, exactly as Pillow's bilinear filter does. */
  public static Column resize(Column input, int size) {
    return resize(input, ResizeOptions.DEFAULTS.size(size));
  }

  public static Column resize(Column input, ResizeOptions options) {
    return functions.call_function("convoy_resize", input, options.settings().column());
  }

  /**
   * Filters each channel of an image or a tensor with {@code gaussian:SIGMA}, {@code box:SIDE},
   * {@code sobel}, {@code sobel_x}, {@code sobel_y}, {@code sharpen}, {@code laplacian}, or the
   * kernel in a {@code .npy} file.
   */
  public static Column filter(Column input, String kernel) {
    return filter(input, kernel, FilterOptions.DEFAULTS);
  }

  public static Column filter(Column input, String kernel, FilterOptions options) {
    return functions.call_function(
        "convoy_filter", input, functions.lit(kernel), options.settings().column());
  }

  /** Correlates each channel with {@code kernel[y][x]}, as OpenCV's {@code filter2D} does. */
  public static Column filter(Column input, float[][] kernel) {
    return filter(input, kernel, FilterOptions.DEFAULTS);
  }

  public static Column filter(Column input, float[][] kernel, FilterOptions options) {
    return filter(input, Arrays.deepToString(kernel), options);
  }

  /** Rounds and saturates a tensor of 1, 3 or 4 channels, red first, into Spark's image struct. */
  public static Column toImage(Column tensor) {
    return toImage(tensor, ToImageOptions.DEFAULTS);
  }

  public static Column toImage(Column tensor, ToImageOptions options) {
    return functions.call_function("convoy_to_image", tensor, options.settings().column());
  }

  /** The bytes of a PNG file, from Spark's image struct or from another file's bytes. */
  public static Column encode(Column image) {
    return encode(image, EncodeOptions.PNG);
  }

  public static Column encode(Column image, EncodeOptions options) {
    return functions.call_function("convoy_encode", image, options.settings().column());
  }

  /**
   * Describes a file as {@code struct<format, height, width, channels, bits, error>}. It is decoded
   * in full, so {@code error} is null only if it is whole.
   */
  public static Column imageInfo(Column file) {
    return functions.call_function("convoy_image_info", file);
  }

  /** Like {@link #imageInfo}, but from the header alone, which is quick and misses later damage. */
  public static Column imageHeader(Column file) {
    return functions.call_function(
        "convoy_image_info", file, OptionMap.EMPTY.with("check", "header").column());
  }

  /**
   * Writes each row's one binary column to the file that its {@code relative_path} names. If a file
   * exists, it fails and writes nothing.
   */
  public static void writeImages(Dataset<?> rows, String folder) {
    writeImages(rows, folder, SaveMode.ErrorIfExists);
  }

  /** {@code Overwrite} replaces files of the same name, and {@code Ignore} keeps them. */
  public static void writeImages(Dataset<?> rows, String folder, SaveMode mode) {
    rows.write().format(ImageSource.NAME).mode(mode).save(folder);
  }

  /** The {@code k} highest scores, as {@code array<struct<index, label, score>>}. */
  public static Column topK(Column scores, int k) {
    return topK(scores, k, TopKOptions.DEFAULTS);
  }

  public static Column topK(Column scores, int k, TopKOptions options) {
    return functions.call_function(
        "convoy_top_k", scores, functions.lit(k), options.settings().column());
  }

  /** The names and shapes of an ONNX model's inputs, outputs and other tensors. */
  public static Column modelInfo(Model model) {
    return functions.call_function("convoy_model_info", model.column());
  }
}
