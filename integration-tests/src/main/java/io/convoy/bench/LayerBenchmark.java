package io.convoy.bench;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Algorithm;
import io.convoy.kernels.Target;
import io.convoy.ops.Choice;
import io.convoy.ops.ConvProblem;
import io.convoy.runtime.Device;
import io.convoy.runtime.Queue;
import io.convoy.tuning.Chooser;
import io.convoy.tuning.LayerSpec;
import io.convoy.tuning.Trial;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Eleven layers of common networks, with bias and ReLU, beside cuDNN or ONNX Runtime. */
record LayerBenchmark(Queue queue) {
  private static final int BATCH = 64;

  private record Layer(int size, int inputs, int outputs, int kernel, int stride, int groups) {
    LayerSpec spec(String precision) {
      return LayerSpec.parse(
          String.format(
              Locale.ROOT,
              "input=%dx%dx%d weights=%dx%dx%dx%d stride=%d padding=%d groups=%d activation=relu precision=%s",
              inputs,
              size,
              size,
              outputs,
              inputs / groups,
              kernel,
              kernel,
              stride,
              kernel / 2,
              groups,
              precision));
    }

    String forPeer(String precision) {
      return Stream.of(precision, size, inputs, outputs, kernel, stride, groups)
          .map(String::valueOf)
          .collect(Collectors.joining(","));
    }

    @Override
    public String toString() {
      return String.format(
          Locale.ROOT,
          "%d^2 %d>%d %dx%d/%d%s",
          size,
          inputs,
          outputs,
          kernel,
          kernel,
          stride,
          groups > 1 ? " dw" : "");
    }
  }

  private static final List<Layer> LAYERS =
      List.of(
          new Layer(224, 3, 64, 7, 2, 1),
          new Layer(56, 64, 64, 3, 1, 1),
          new Layer(28, 128, 128, 3, 1, 1),
          new Layer(14, 256, 256, 3, 1, 1),
          new Layer(7, 512, 512, 3, 1, 1),
          new Layer(56, 64, 256, 1, 1, 1),
          new Layer(14, 1024, 256, 1, 1, 1),
          new Layer(112, 32, 32, 3, 1, 32),
          new Layer(56, 144, 144, 3, 1, 144),
          new Layer(14, 576, 576, 3, 2, 576),
          new Layer(512, 3, 3, 5, 1, 3));

  void run() throws IOException {
    Device device = queue.context().device();
    List<String> precisions = device.isGpu() ? List.of("fp32", "tf32", "fp16") : List.of("fp32");
    List<String> arguments =
        new ArrayList<>(List.of(device.isGpu() ? "gpu" : "cpu", Integer.toString(BATCH)));
    precisions.forEach(
        precision -> LAYERS.forEach(layer -> arguments.add(layer.forPeer(precision))));
    Iterator<String> peer = Peer.run("layers.py", arguments).iterator();
    System.out.printf("%s against %s, batch %d, times in ms%n", device, peer.next(), BATCH);
    double copyRate = Double.parseDouble(peer.next());
    if (device.isGpu()) {
      System.out.printf(Locale.ROOT, "Copy bandwidth %.0f GB/s%n", copyRate / 1e9);
    }
    for (String precision : precisions) {
      System.out.printf(
          "%-24s %8s %8s %6s %9s %6s%n",
          precision, "Convoy", "peer", "ratio", "conv only", "ratio");
      List<double[]> ratios =
          LAYERS.stream().map(layer -> compare(layer, precision, peer.next(), copyRate)).toList();
      int dense = (int) LAYERS.stream().filter(layer -> layer.groups == 1).count();
      for (int count : List.of(dense, LAYERS.size())) {
        System.out.printf(
            Locale.ROOT,
            "  geometric mean of the first %d: %.2f (conv only %.2f)%n",
            count,
            mean(ratios, count, 0),
            mean(ratios, count, 1));
      }
    }
  }

  private double[] compare(Layer layer, String precision, String peerLine, double copyRate) {
    double[] peer = Arrays.stream(peerLine.split(" ")).mapToDouble(Double::parseDouble).toArray();
    LayerSpec spec = layer.spec(precision);
    ConvProblem problem = spec.problem();
    Target target = queue.context().target();
    Chooser chooser = new Chooser(queue.context(), List.of());
    Choice choice = chooser.choose(problem, Algorithm.AUTO).choice();
    try (Trial trial = new Trial(queue, spec, BATCH)) {
      double seconds = checked(trial, choice);
      String remark = choice.method();
      if (choice.algorithm() == Algorithm.WINOGRAD) {
        double indirect = checked(trial, chooser.choose(problem, Algorithm.INDIRECT).choice());
        remark +=
            String.format(
                Locale.ROOT, ", %.2fx indirect (%.3f)", indirect / seconds, 1e3 * indirect);
      } else if (choice.algorithm() == Algorithm.DEPTHWISE && !target.isCpu()) {
        // Padding lanes are moved too, but are not counted.
        long values =
            (long) layer.size * layer.size * layer.inputs
                + (long) problem.outputPixels() * layer.outputs;
        double bytes = (double) BATCH * values * problem.input(target).storage().bytes();
        remark += String.format(Locale.ROOT, ", %.0f%% of copy", 100 * bytes / seconds / copyRate);
      }
      System.out.printf(
          Locale.ROOT,
          "  %-22s %8.3f %8.3f %6.2f %9.3f %6.2f  %s%n",
          layer,
          1e3 * seconds,
          1e3 * peer[0],
          peer[0] / seconds,
          1e3 * peer[1],
          peer[1] / seconds,
          remark);
      return new double[] {peer[0] / seconds, peer[1] / seconds};
    }
  }

  private double checked(Trial trial, Choice choice) {
    Trial.Result result = trial.run(choice, queue.context().device().isGpu() ? 0.003 : 0.1);
    require(result.correct(), "%s gave a wrong result", choice);
    return result.seconds();
  }

  private static double mean(List<double[]> ratios, int count, int column) {
    return Benchmarks.geometricMean(
        ratios.stream().limit(count).map(pair -> pair[column]).toList());
  }
}
