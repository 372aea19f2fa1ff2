package io.convoy.image;

import static io.convoy.tensor.Checks.require;

import io.convoy.tensor.Shape;
import java.io.Serializable;
import java.util.List;

/**
 * How an image becomes a model's input: resized, cropped about its centre, and each sample turned
 * into {@code (sample * scale - mean) / std}.
 *
 * @param resize nothing, the shorter side, or height and width
 * @param crop nothing, or height and width; a smaller image gets a black border
 * @param mean one for each channel, in their final order; likewise {@code std}
 */
public record Preprocessing(
    List<Integer> resize,
    Interpolation method,
    List<Integer> crop,
    Framing framing,
    Colours colours,
    double scale,
    List<Double> mean,
    List<Double> std)
    implements Serializable {

  /** Which channels the model takes. */
  public enum Colours {
    RGB,
    BGR,
    GREY,
    /** Every band of the file, at its stored values. */
    UNCHANGED;

    public int count() {
      return this == UNCHANGED ? Shape.UNKNOWN : this == GREY ? 1 : 3;
    }
  }

  /** How the resized image is placed in the crop. */
  public enum Framing {
    /** Centred, an odd margin rounded to even, as in torchvision. */
    CENTRE,
    /** Centred, an odd margin rounded down, as in Hugging Face's processors. */
    CENTRE_DOWN,
    /** Resized to fit inside the crop instead, with YOLO's grey border. */
    LETTERBOX
  }

  public Preprocessing {
    var unused = new Resizing(resize, method, crop, framing);
    boolean raw = colours == Colours.UNCHANGED;
    require(
        !raw || (resize.isEmpty() && crop.isEmpty()),
        "Invalid preprocess: resize, crop and letterbox work on 8-bit colours, not on unchanged channels");
    require(
        (raw || (mean.size() == colours.count() && std.size() == colours.count()))
            && !std.contains(0.0),
        "Invalid preprocess: mean %s and std %s need one value, or one for each channel, and std cannot be 0",
        mean,
        std);
  }

  public Resizing resizing() {
    return new Resizing(resize, method, crop, framing);
  }
}
