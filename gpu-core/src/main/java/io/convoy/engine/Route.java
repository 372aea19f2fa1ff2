package io.convoy.engine;

import io.convoy.graph.RowFormat;
import java.util.List;

/**
 * What becomes of rows of one format.
 *
 * @param formats the inputs, then the results of each of the model's legs
 * @param deviceBytes for all of those, and for the scratch memory of image steps
 * @param resultBytes for the last of them
 * @param isEmpty whether the row skips every leg
 */
record Route(List<List<RowFormat>> formats, long deviceBytes, long resultBytes, boolean isEmpty) {
  List<RowFormat> results() {
    return formats.get(formats.size() - 1);
  }
}
