package io.convoy.image.progressive;

import static io.convoy.image.progressive.UnusualFileException.expect;

import io.convoy.image.sequential.HuffmanCodes;
import io.convoy.image.sequential.ScanWriter;
import java.util.List;
import javax.imageio.plugins.jpeg.JPEGHuffmanTable;

/**
 * Writes a frame's coefficients as one scan. It is decoded at once, so each symbol is its own code.
 */
final class SequentialWriter {
  private static final List<HuffmanCodes> TABLES = List.of(bytesUpTo(16), bytesUpTo(255));

  private SequentialWriter() {}

  /** The whole file, given its segments up to the frame's. */
  static byte[] write(byte[] header, Frame frame, int expectedBytes) {
    List<Component> components = frame.components;
    ScanWriter scan = new ScanWriter(TABLES, expectedBytes);
    frame.visit(
        components,
        0,
        frame.units(components),
        (index, component, block) ->
            scan.writeBlock(
                index, k -> component.coefficients[64 * block + k], component.nonzero[block]));
    expect(scan.largestSize() <= 14);
    return scan.finish(header, components.stream().mapToInt(component -> component.id).toArray());
  }

  private static HuffmanCodes bytesUpTo(int count) {
    short[] symbols = new short[count];
    for (short symbol = 0; symbol < count; symbol++) {
      symbols[symbol] = symbol;
    }
    short[] counts = {0, 0, 0, 0, 0, 0, 0, (short) count};
    return new HuffmanCodes(new JPEGHuffmanTable(counts, symbols));
  }
}
