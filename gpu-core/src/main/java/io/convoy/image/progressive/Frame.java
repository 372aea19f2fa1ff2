package io.convoy.image.progressive;

import static io.convoy.image.progressive.UnusualFileException.expect;
import static io.convoy.kernels.Ints.ceilDiv;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The components of an image, and the order in which a scan visits their blocks. */
final class Frame {
  // 77 MB of coefficients. libjpeg keeps those of larger images off the heap.
  private static final int MOST_BLOCKS = 600_000;
  private static final int MOST_BLOCKS_IN_UNIT = 10;

  interface BlockVisitor {
    /** {@code index} is the component's place in the scan. */
    void visit(int index, Component component, int block);
  }

  final List<Component> components = new ArrayList<>();
  private final int unitsAcross;
  private final int unitsDown;

  /** From the body of the frame's segment. */
  Frame(ByteBuffer segment) {
    int height = segment.getChar(1);
    int width = segment.getChar(3);
    int count = segment.get(5);
    int widest = 0;
    int tallest = 0;
    int blocksInUnit = 0;
    for (int i = 0; i < count; i++) {
      int sampling = segment.get(7 + 3 * i) & 0xFF;
      expect(sampling >> 4 > 0 && sampling % 16 > 0);
      widest = Math.max(widest, sampling >> 4);
      tallest = Math.max(tallest, sampling % 16);
      blocksInUnit += (sampling >> 4) * (sampling % 16);
    }
    expect(segment.get(0) == 8 && count >= 1 && count <= 4 && blocksInUnit <= MOST_BLOCKS_IN_UNIT);
    unitsAcross = ceilDiv(width, 8 * widest);
    unitsDown = ceilDiv(height, 8 * tallest);
    expect((long) unitsAcross * unitsDown * blocksInUnit <= MOST_BLOCKS);
    for (int i = 0; i < count; i++) {
      int across = (segment.get(7 + 3 * i) & 0xFF) >> 4;
      int down = segment.get(7 + 3 * i) & 15;
      components.add(
          new Component(
              segment.get(6 + 3 * i),
              across,
              down,
              ceilDiv(width * across, 8 * widest),
              ceilDiv(height * down, 8 * tallest),
              unitsAcross * across,
              unitsAcross * across * unitsDown * down));
    }
  }

  /** A scan of one component has a unit for each block that holds pixels. */
  int units(List<Component> scanned) {
    Component first = scanned.get(0);
    return scanned.size() == 1 ? first.columns * first.rows : unitsAcross * unitsDown;
  }

  void visit(List<Component> scanned, int firstUnit, int endUnit, BlockVisitor visitor) {
    if (scanned.size() == 1) {
      Component only = scanned.get(0);
      int x = firstUnit % only.columns;
      for (int unit = firstUnit, row = firstUnit / only.columns; unit < endUnit; unit++) {
        visitor.visit(0, only, row * only.stride + x);
        if (++x == only.columns) {
          x = 0;
          row++;
        }
      }
      return;
    }
    for (int unit = firstUnit; unit < endUnit; unit++) {
      for (int index = 0; index < scanned.size(); index++) {
        Component each = scanned.get(index);
        int corner =
            unit / unitsAcross * each.down * each.stride + unit % unitsAcross * each.across;
        for (int y = 0; y < each.down; y++) {
          for (int x = 0; x < each.across; x++) {
            visitor.visit(index, each, corner + y * each.stride + x);
          }
        }
      }
    }
  }
}
