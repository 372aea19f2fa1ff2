package io.convoy.engine;

import static io.convoy.kernels.Ints.roundUp;

import io.convoy.runtime.Region;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Places a plan's tensors in one buffer, so that those never alive together share memory. */
final class Arena {
  /** Room for one tensor. Sizes and offsets are for one row, and scale with the rows in a run. */
  static final class Slot {
    private final long bytes;
    private int first = Integer.MAX_VALUE;
    private int last = -1;
    private long offset;
    private @Nullable Slot source;

    private Slot(long bytes) {
      this.bytes = roundUp(bytes, Region.ALIGNMENT);
    }

    void usedAt(int step) {
      first = Math.min(first, step);
      last = Math.max(last, step);
    }

    /** Its first writer reads each element of {@code other} only to compute the same one here. */
    void mayOverwrite(Slot other) {
      source = other;
    }

    long offset() {
      return source == null ? offset : source.offset;
    }
  }

  private final List<Slot> slots = new ArrayList<>();

  /** The most bytes that are alive at any one step, which no placement can beat. */
  long mostAlive(int steps) {
    return IntStream.range(0, steps)
        .mapToLong(step ->
            slots.stream()
                .filter(slot -> slot.first <= step && step <= slot.last)
                .mapToLong(slot -> slot.bytes)
                .sum())
        .max()
        .orElse(0);
  }

  Slot reserve(long bytes) {
    Slot slot = new Slot(bytes);
    slots.add(slot);
    return slot;
  }

  /**
   * Gives each slot, largest first, the lowest offset that is free while it lives. Returns the
   * size.
   */
  long pack() {
    overwriteWhatDies();
    slots.removeIf(slot -> slot.last < 0 || slot.source != null);
    List<Slot> placed = new ArrayList<>();
    long size = 0;
    for (Slot slot :
        slots.stream().sorted(Comparator.comparingLong(slot -> -slot.bytes)).toList()) {
      for (Slot other : placed) {
        boolean concurrent = other.first <= slot.last && slot.first <= other.last;
        if (concurrent && other.offset < slot.offset + slot.bytes) {
          slot.offset = Math.max(slot.offset, other.offset + other.bytes);
        }
      }
      placed.add(slot);
      placed.sort(Comparator.comparingLong(Slot::offset));
      size = Math.max(size, slot.offset + slot.bytes);
    }
    return size;
  }

  /** A residual sum then goes to memory that has just been read, which spares a cache its fetch. */
  private void overwriteWhatDies() {
    for (Slot slot : slots.stream().sorted(Comparator.comparingInt(slot -> slot.first)).toList()) {
      Slot other = slot.source;
      if (other != null && other.last == slot.first && other.bytes == slot.bytes) {
        slot.source = other.source == null ? other : other.source;
        slot.source.last = Math.max(slot.source.last, slot.last);
      } else {
        slot.source = null;
      }
    }
  }
}
