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

  private static final int HEADER_BYTES = 128;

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
    // For tensor cores a work-item packs 16 bytes, and a step of a column is 128; else a row of a
    // panel.
    boolean chunked = packer.defines().containsKey("OPERANDS");
    long items = (long) steps() * (chunked ? 8 * panelWidth : stepLength);
    Channels channels = sets.channels();
    Arguments arguments =
        new Arguments()
            .buffer(matrix)
            .ints(taps, channels.inputsPerGroup(), channels.outputsPerGroup(), sets.merged())
            .ints(tapDepth, tapWidth, tapsAcross ? 1 : taps, tapsAcross ? taps : 1)
            .ints(panels(), panelWidth, chunked ? steps() : steps() * stepLength);
    long size = items * panels() * sets.count();
    return queue.produce(
        chunked ? HEADER_BYTES + 16 * size : 4 * size * panelWidth,
        packed -> {
          if (chunked) {
            int weights = Math.toIntExact(matrix.bytes() / 4);
            queue.fill(packed, (byte) 0);
            queue.launch(
                queue.context().kernel(packer, "find_largest"),
                Grid.covering(ceilDiv(weights, 256)),
                new Arguments().buffer(matrix).ints(weights).buffer(packed));
          }
          queue.launch(
              queue.context().kernel(packer, "pack"),
              Grid.covering(items, panels(), sets.count()),
              arguments.buffer(packed));
        });
  }
}
