package io.convoy.kernels;

import java.util.Locale;

/**
 * The kernels that take rows of mixed sizes: see {@code image/jobs.cl}. Those of one step run in
 * this order.
 */
public enum ImageKernel {
  SURVEY,
  UNSTUFF,
  BUILD_CODES,
  SYNCHRONIZE,
  JOIN,
  INDEX_BLOCKS,
  TRANSFORM_BLOCKS,
  COLOUR,
  DECODE_SERIALLY("jpeg/serial.cl", "decode"),
  RESIZE_FIRST("image/resize.cl", "resize"),
  RESIZE_SECOND("image/resize.cl", "resize"),
  BYTES_TO_BYTES("image/convert.cl", "convert", "uchar", "uchar"),
  BYTES_TO_FLOATS("image/convert.cl", "convert", "uchar", "float"),
  FLOATS_TO_BYTES("image/convert.cl", "convert", "float", "uchar"),
  FLOATS_TO_FLOATS("image/convert.cl", "convert", "float", "float"),
  FILTER_BYTES("image/filter.cl", "filter", "uchar", "uchar"),
  FILTER_FLOATS("image/filter.cl", "filter", "float", "float"),
  ARGMAX("image/inspect.cl", "argmax"),
  FLAG_NAN("image/inspect.cl", "flag_nan");

  /** The elements of a job that one work-group takes. */
  public static final int SPAN = 1024;

  /** The size of a work-group on a GPU. */
  public static final int GPU_ITEMS = 128;

  /** How much of a JPEG stream one work-item decodes. */
  public static final int RUN_BYTES = 256;

  /** The runs that a work-group repeats from the one before it. */
  public static final int LEAD_RUNS = 2048 / RUN_BYTES;

  /** The longest side of a filter. */
  public static final int MAX_FILTER_SIDE = 1023;

  private final String file;
  private final String entry;
  private final String sourceType;
  private final String targetType;

  ImageKernel() {
    this("jpeg/decoder.cl", "");
  }

  ImageKernel(String file, String entry) {
    this(file, entry, "uchar", "uchar");
  }

  ImageKernel(String file, String entry, String sourceType, String targetType) {
    this.file = file;
    this.entry = entry.isEmpty() ? name().toLowerCase(Locale.ROOT) : entry;
    this.sourceType = sourceType;
    this.targetType = targetType;
  }

  public static int items(Target target) {
    return target.isCpu() ? 1 : GPU_ITEMS;
  }

  public String entry() {
    return entry;
  }

  public KernelSource source(Target target) {
    int lanes = this == DECODE_SERIALLY ? 8 : 4;
    return KernelSource.of(file, new Access(target, lanes, Storage.FP32, Storage.FP32))
        .with("ITEMS", items(target))
        .with("MAX_SIDE", MAX_FILTER_SIDE)
        .with("RUN_BITS", 8 * RUN_BYTES)
        .with("LEAD_RUNS", LEAD_RUNS)
        .with("SOURCE", sourceType)
        .with("TARGET", targetType);
  }
}
