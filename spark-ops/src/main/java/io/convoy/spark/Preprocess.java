package io.convoy.spark;

/** How an image becomes a model's input. There is no default: a guess would give wrong scores. */
public final class Preprocess {
  /** RGB from 0 to 255, at the image's own size. */
  public static final Preprocess NONE = new Preprocess("none");

  /**
   * Shorter side to 256 (antialiased bilinear), centre crop of 224, ImageNet's mean and deviation.
   */
  public static final Preprocess IMAGENET = new Preprocess("imagenet");

  private final String option;

  private Preprocess(String option) {
    this.option = option;
  }

  /**
   * From JSON with any of resize, method, crop, letterbox, channels, scale, mean and std; or from
   * the path of a timm {@code config.json} or a Hugging Face {@code preprocessor_config.json}.
   */
  public static Preprocess of(String jsonOrPath) {
    return new Preprocess(jsonOrPath);
  }

  @Override
  public String toString() {
    return option;
  }
}
