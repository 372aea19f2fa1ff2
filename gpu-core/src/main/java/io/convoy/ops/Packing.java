package io.convoy.ops;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.graph.Channels;
import io.convoy.kernels.KernelSource;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Queue;

/**
 * The layout of packed weights: see {@code pack.cl}.
 *
 * @param tapDepth rows from one tap to the next
 * @param tapWidth columns for one tap
 * @param tapsAcross whether taps lie side by side rather than one below another
 * @param stepLength the rows are padded to a multiple of this
 */
record Packing(
    KernelSource packer,
    Sets sets,
    int taps,
    int tapDepth,
    int tapWidth,
    boolean tapsAcross,
    int panelWidth,
    int stepLength) {

  int columns() {
    return tapsAcross ? taps * tapWidth : tapWidth;
  }

  int panels() {
    return ceilDiv(columns(), panelWidth);
  }

  int steps() {
    return ceilDiv(tapsAcross ? tapDepth : taps * tapDepth, stepLength);
  }

  DeviceBuffer pack(Queue queue, DeviceBuffer matrix) {
    // For tensor cores a work-item packs 16 bytes, and a step of a column is 128; else one float.
    boolean chunked = packer.defines().containsKey("OPERANDS");
    long items = (long) steps() * panelWidth * (chunked ? 8 : stepLength);
    Channels channels = sets.channels();
    return queue.produce(
        items * panels() * sets.count() * (chunked ? 16 : 4),
        queue.context().kernel(packer, "pack"),
        Grid.covering(items, panels(), sets.count()),
        new Arguments()
            .buffer(matrix)
            .ints(taps, channels.inputsPerGroup(), channels.outputsPerGroup(), sets.merged())
            .ints(tapDepth, tapWidth, tapsAcross ? 1 : taps, tapsAcross ? taps : 1)
            .ints(panels(), panelWidth, chunked ? steps() : steps() * stepLength));
  }
}
