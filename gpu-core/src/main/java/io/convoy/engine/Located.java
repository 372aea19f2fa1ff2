package io.convoy.engine;

import io.convoy.runtime.Region;
import io.convoy.tensor.Strides;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where a tensor is during a run.
 *
 * @param slot the part of the arena that it keeps alive, if it is in the arena
 */
record Located(Strides strides, Function<Frame, Region> base, Arena.@Nullable Slot slot) {
  Located seen(Strides other) {
    return new Located(other, base, slot);
  }

  /** Its first element. */
  Region at(Frame frame) {
    return base.apply(frame).plus((long) strides.offset() * strides.storage().bytes());
  }
}
