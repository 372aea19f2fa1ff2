package io.convoy.engine;

import io.convoy.ops.image.Slot;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import java.util.ArrayList;
import java.util.List;

/** Copies between pinned memory and a script's. Neighbours travel together, gaps included. */
final class Copies {
  private record Copy(Staging.Span host, long offset) {}

  private final List<Copy> copies = new ArrayList<>();

  /** Adds a span whose place on the device is after those so far. */
  void add(Staging.Span host, long offset) {
    Copy last = copies.isEmpty() ? null : copies.get(copies.size() - 1);
    if (last != null
        && last.host.buffer().equals(host.buffer())
        && offset - last.offset == host.offset() - last.host.offset()) {
      copies.set(
          copies.size() - 1,
          new Copy(last.host.part(0, offset - last.offset + host.length()), last.offset));
    } else {
      copies.add(new Copy(host, offset));
    }
  }

  /** Makes room on the host for slots, which are in the order of their offsets. */
  List<Staging.Span> receive(List<Slot> slots, Staging staging) {
    List<Staging.Span> spans = new ArrayList<>();
    while (spans.size() < slots.size()) {
      int first = spans.size();
      long start = slots.get(first).offset();
      int end = first + 1;
      while (end < slots.size()
          && slots.get(end).offset() - endOf(slots.get(end - 1)) < Region.ALIGNMENT
          && endOf(slots.get(end)) - start <= Staging.SEGMENT_BYTES) {
        end++;
      }
      Staging.Span host = staging.append((int) (endOf(slots.get(end - 1)) - start));
      copies.add(new Copy(host, start));
      slots
          .subList(first, end)
          .forEach(slot -> spans.add(host.part(slot.offset() - start, slot.format().bytes())));
    }
    return spans;
  }

  void upload(Queue queue, DeviceBuffer memory) {
    copies.forEach(copy -> queue.write(copy.host.view(), memory.start().plus(copy.offset)));
  }

  void download(Queue queue, DeviceBuffer memory) {
    copies.forEach(copy -> queue.read(memory.start().plus(copy.offset), copy.host.view()));
  }

  private static long endOf(Slot slot) {
    return slot.offset() + slot.format().bytes();
  }
}
