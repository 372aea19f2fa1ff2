package io.convoy.tensor;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The extents of a tensor. Before any row is seen, some may be {@link #UNKNOWN}. */
public record Shape(List<Integer> extents) implements Serializable {
  public static final int UNKNOWN = -1;

  public Shape {
    extents = List.copyOf(extents);
  }

  public static Shape of(int... extents) {
    return new Shape(Arrays.stream(extents).boxed().toList());
  }

  public int rank() {
    return extents.size();
  }

  public int extent(int axis) {
    return extents.get(axis);
  }

  public Shape with(int axis, int extent) {
    List<Integer> changed = new ArrayList<>(extents);
    changed.set(axis, extent);
    return new Shape(changed);
  }

  public Shape prepend(int extent) {
    return new Shape(Stream.concat(Stream.of(extent), extents.stream()).toList());
  }

  /** The axes from {@code axis} on. */
  public Shape from(int axis) {
    return new Shape(extents.subList(axis, rank()));
  }

  public long sizeBefore(int axis) {
    return new Shape(extents.subList(0, axis)).size();
  }

  public long sizeAfter(int axis) {
    return from(axis + 1).size();
  }

  public boolean isKnown() {
    return !extents.contains(UNKNOWN);
  }

  public int[] toArray() {
    return extents.stream().mapToInt(Integer::intValue).toArray();
  }

  /** The number of elements, saturating at {@link Long#MAX_VALUE}. */
  public long size() {
    long size = 1;
    for (int extent : extents) {
      size =
          extent != 0 && size > Long.MAX_VALUE / Math.abs((long) extent)
              ? Long.MAX_VALUE
              : size * extent;
    }
    return size;
  }

  @Override
  public String toString() {
    return extents.stream()
        .map(extent -> extent == UNKNOWN ? "?" : extent.toString())
        .toList()
        .toString();
  }
}
