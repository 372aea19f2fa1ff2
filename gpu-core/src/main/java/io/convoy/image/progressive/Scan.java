package io.convoy.image.progressive;

import static io.convoy.image.progressive.UnusualFileException.expect;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Decodes one scan of a progressive file into its components, as in annex G of ITU-T T.81. */
final class Scan {
  private static final int RESTART = 0xFFD0;

  private final Frame frame;
  private final List<Component> components = new ArrayList<>();
  private final HuffmanTable[] tables;
  private final int first;
  private final int last;
  private final boolean refines;
  private final int shift;
  private final int[] previousDc = new int[4];
  private BitReader in = new BitReader(new byte[0], 0);
  private int emptyBlocks;

  /** From the body of the scan's segment, and the tables by class and number. */
  Scan(ByteBuffer segment, Frame frame, Map<Integer, HuffmanTable> defined) {
    this.frame = frame;
    int count = segment.get(0);
    first = segment.get(1 + 2 * count);
    last = segment.get(2 + 2 * count);
    int before = (segment.get(3 + 2 * count) & 0xFF) >> 4;
    shift = segment.get(3 + 2 * count) & 15;
    refines = before != 0;
    expect(first == 0 ? last == 0 && count >= 1 : first > 0 && first <= last && count == 1);
    expect(shift <= 13 && (!refines || shift == before - 1));
    tables = new HuffmanTable[count];
    for (int i = 0; i < count; i++) {
      int id = segment.get(1 + 2 * i);
      List<Component> named = frame.components.stream().filter(each -> each.id == id).toList();
      expect(named.size() == 1 && !components.containsAll(named));
      components.addAll(named);
      int[] missing = named.get(0).missingBits;
      for (int k = first; k <= last; k++) {
        expect(missing[k] == (refines ? before : -1));
        missing[k] = shift;
      }
      if (first > 0 || !refines) {
        int choice = segment.get(2 + 2 * i) & 0xFF;
        HuffmanTable table = defined.get(first == 0 ? choice >> 4 : 16 + choice % 16);
        expect(table != null);
        tables[i] = requireNonNull(table);
      }
    }
  }

  /** Returns the position of the marker after the scan. */
  int decode(byte[] file, int start, int restartInterval) {
    Frame.BlockVisitor decoder =
        first == 0 ? this::decodeDc : refines ? this::refineAc : this::decodeAc;
    int units = frame.units(components);
    int interval = restartInterval == 0 ? units : restartInterval;
    int at = start;
    for (int unit = 0; unit < units; unit += interval) {
      if (unit > 0) {
        expect(ByteBuffer.wrap(file).getChar(at) == RESTART + (unit / interval - 1) % 8);
        at += 2;
      }
      in = new BitReader(file, at);
      emptyBlocks = 0;
      Arrays.fill(previousDc, 0);
      frame.visit(components, unit, Math.min(units, unit + interval), decoder);
      at = in.finish();
    }
    return at;
  }

  private void decodeDc(int index, Component component, int block) {
    int value;
    if (refines) {
      value = in.read(1);
    } else {
      int size = tables[index].decode(in);
      expect(size <= 11);
      previousDc[index] += in.readSigned(size);
      value = previousDc[index];
    }
    component.coefficients[64 * block] |= (short) (value << shift);
  }

  private void decodeAc(int index, Component component, int block) {
    for (int k = first; emptyBlocks == 0 && k <= last; k++) {
      int symbol = tables[index].decode(in);
      int run = symbol >> 4;
      int size = symbol & 15;
      k += run;
      if (size > 0) {
        expect(k <= last && size + shift <= 11);
        component.coefficients[64 * block + k] = (short) (in.readSigned(size) << shift);
        component.nonzero[block] |= 1L << k;
      } else if (run < 15) {
        emptyBlocks = (1 << run) + in.read(run);
      }
    }
    emptyBlocks = Math.max(0, emptyBlocks - 1);
  }

  private void refineAc(int index, Component component, int block) {
    long ahead = (-1L << first) & (-1L >>> (63 - last));
    long known = component.nonzero[block];
    while (emptyBlocks == 0 && ahead != 0) {
      int symbol = tables[index].decode(in);
      int run = symbol >> 4;
      int size = symbol & 15;
      if (size == 0 && run < 15) {
        emptyBlocks = (1 << run) + in.read(run);
        break;
      }
      // The run counts zeros alone. Each known coefficient on the way has a correction bit.
      long zeros = ahead & ~known;
      for (int i = 0; i < run; i++) {
        zeros &= zeros - 1;
      }
      expect(size <= 1 && zeros != 0);
      long target = Long.lowestOneBit(zeros);
      if (size == 1) {
        component.coefficients[64 * block + Long.numberOfTrailingZeros(target)] =
            (short) (in.readSigned(1) << shift);
        component.nonzero[block] |= target;
      }
      correct(component.coefficients, 64 * block, ahead & known & (target - 1));
      ahead &= -target << 1;
    }
    correct(component.coefficients, 64 * block, ahead & known);
    emptyBlocks = Math.max(0, emptyBlocks - 1);
  }

  private void correct(short[] coefficients, int start, long which) {
    for (long left = which; left != 0; left &= left - 1) {
      int at = start + Long.numberOfTrailingZeros(left);
      int sign = (coefficients[at] >> 15) | 1;
      coefficients[at] = (short) (coefficients[at] + ((sign * in.read(1)) << shift));
    }
  }
}
