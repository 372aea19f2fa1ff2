package io.convoy.graph;

import java.io.Serializable;
import java.util.List;

/** Something that a row passes through on the device. */
public interface Stage extends Serializable {
  /** What a first stage takes from an image file. */
  enum Reading {
    /** Its colours, in 8 bits. */
    PIXELS,
    /** Its colours, at their full depth. */
    DEEP_PIXELS,
    /** Every band, at its stored values. */
    BANDS
  }

  /**
   * The formats of the results.
   *
   * @throws BadInputException if the stage cannot take such inputs
   */
  List<RowFormat> resultsOf(List<RowFormat> inputs);

  default Reading reading() {
    return Reading.PIXELS;
  }
}
