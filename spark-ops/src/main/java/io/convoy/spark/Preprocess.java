package io.convoy.spark;

/** How an image becomes a model's input. There is no default: a guess would give wrong scores. */
public final class Preprocess {
  /** RGB from 0 to 255, at the image's own size. */
  public static final Preprocess NONE = new Preprocess("none");

  private final String option;

  private Preprocess(String option) {
    this.option = option;
  }

  @Override
  public String toString() {
    return option;
  }
}
