package io.convoy.bench;

import io.convoy.engine.Batch;
import io.convoy.engine.Engine;
import io.convoy.engine.RowPart;
import io.convoy.graph.Graph;
import io.convoy.graph.Precision;
import io.convoy.onnx.Network;
import io.convoy.onnx.OnnxModel;
import io.convoy.options.Options;
import io.convoy.runtime.Context;
import io.convoy.tensor.Npy;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Whole networks with their input already on the device, beside PyTorch or ONNX Runtime. */
record NetworkBenchmark(Context context) {
  private static final List<String> NETWORKS =
      List.of(
          "resnet18",
          "resnet50",
          "mobilenet_v2",
          "efficientnet_b0",
          "densenet121",
          "convnext_tiny",
          "resnext50_32x4d",
          "regnet_y_800mf");
  private static final TensorType INPUT = TensorType.floats(3, 224, 224);

  void run() throws IOException, InterruptedException {
    boolean gpu = context.device().isGpu();
    int rows = gpu ? 256 : 8;
    Path folder = Benchmarks.folder();
    List<String> arguments =
        new ArrayList<>(List.of(gpu ? "gpu" : "cpu", Integer.toString(rows), folder.toString()));
    arguments.addAll(NETWORKS);
    Iterator<String> peer = Peer.run("networks.py", arguments).iterator();
    System.out.printf("%s against %s, batch %d, images/s%n", context.device(), peer.next(), rows);
    try (Engine engine =
        new Engine(new Context(context.device(), Context.defaultCacheFolder()), List.of())) {
      for (String name : NETWORKS) {
        OnnxModel model =
            OnnxModel.read(Files.readAllBytes(folder.resolve(name + ".onnx")), Options::readLocal);
        Tensor input = Npy.read(Files.readAllBytes(folder.resolve("input.npy")));
        Tensor expected = Npy.read(Files.readAllBytes(folder.resolve(name + ".npy")));
        List<Double> rates = Arrays.stream(peer.next().split(" ")).map(Double::valueOf).toList();
        System.out.println(
            name
                + (gpu
                    ? "; the peer in fp32, fp16, compiled fp16 and tf32: "
                        + rates.stream().map(Math::round).toList()
                    : ""));
        for (Precision precision :
            gpu ? List.of(Precision.FP32, Precision.FP16) : List.of(Precision.FP32)) {
          double theirs =
              precision == Precision.FP32
                  ? rates.get(0)
                  : rates.stream().skip(1).limit(2).reduce(0.0, Math::max);
          try (Batch batch =
              engine.newBatch(
                  name + precision,
                  () -> Graph.of(new Network(model.cutAt(model.outputNames()), precision)))) {
            IntStream.range(0, rows)
                .forEach(row ->
                    batch.add(List.of(new RowPart.OfTensor(INPUT, to -> to.put(input.bytes())))));
            // The JVM's own compilers take a share of the CPU at first.
            double ours =
                rows
                    / DoubleStream.generate(batch::secondsOnDevice)
                        .limit(gpu ? 1 : 5)
                        .min()
                        .orElseThrow();
            batch.start();
            System.out.printf(
                Locale.ROOT,
                "  %s %9.1f %9.1f %6.2f  error %.0e%n",
                precision,
                ours,
                theirs,
                ours / theirs,
                Benchmarks.error(batch.results(rows - 1).get(0).data().asFloatBuffer(), expected));
          }
        }
      }
    }
  }
}
