package io.convoy.kernels;

/** How a kernel reads and writes tensors: in vectors of {@code lanes} channels, 4, 8 or 16. */
public record Access(Target target, int lanes, Storage input, Storage output) {
  /** The widest access that pays on the target, for tensors with {@code pitch} lanes a pixel. */
  public static Access widest(Target target, int pitch, Storage input, Storage output) {
    boolean wide = target.isCpu() || (target.hasTensorCores() && output == Storage.FP16);
    int most = target == Target.WIDE_CPU ? 16 : wide ? 8 : 4;
    return new Access(
        target, Math.max(4, Math.min(most, Integer.lowestOneBit(pitch))), input, output);
  }

  public Access withLanes(int newLanes) {
    return new Access(target, newLanes, input, output);
  }
}
