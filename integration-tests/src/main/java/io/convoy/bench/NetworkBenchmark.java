package io.convoy.bench;

import ai.onnxruntime.OrtEnvironment;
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
  private static final int GPU_ROWS = 256;
  private static final int CPU_ROWS = 8;
  private static final int CPU_TURNS = 15;

  void run() throws Exception {
    boolean gpu = context.device().isGpu();
    int rows = gpu ? GPU_ROWS : CPU_ROWS;
    List<String> arguments =
        new ArrayList<>(
            List.of(
                gpu ? "gpu" : "cpu",
                Integer.toString(rows),
                Benchmarks.folder().toString(),
                Benchmarks.photos()));
    arguments.addAll(NETWORKS);
    Iterator<String> torch = Peer.run("networks.py", arguments).iterator();
    String peer =
        gpu ? torch.next() : "ONNX Runtime " + OrtEnvironment.getEnvironment().getVersion();
    System.out.printf("%s against %s, batch %d, images/s%n", context.device(), peer, rows);
    try (Engine engine =
        new Engine(new Context(context.device(), Context.defaultCacheFolder()), List.of())) {
      for (String name : NETWORKS) {
        if (gpu) {
          onGpu(engine, name, Arrays.stream(torch.next().split(" ")).map(Double::valueOf).toList());
        } else {
          onCpu(engine, name);
        }
      }
    }
  }

  private static void onGpu(Engine engine, String name, List<Double> peer) throws IOException {
    System.out.printf(
        "%s; the peer in fp32, fp16, compiled fp16 and tf32: %s%n",
        name, peer.stream().map(Math::round).toList());
    for (Precision precision : List.of(Precision.FP32, Precision.FP16)) {
      double theirs =
          precision == Precision.FP32
              ? peer.get(0)
              : peer.stream().skip(1).limit(2).reduce(0.0, Math::max);
      try (Batch batch = filled(engine, name, precision, GPU_ROWS)) {
        // A warm-up, as the peer has: this round compiles the programs and prepares the weights.
        batch.secondsOnDevice();
        report(
            name,
            precision,
            batch,
            GPU_ROWS,
            new Rates(GPU_ROWS / batch.secondsOnDevice(), theirs));
      }
    }
  }

  private static void onCpu(Engine engine, String name) throws Exception {
    System.out.println(name);
    try (Batch batch = filled(engine, name, Precision.FP32, CPU_ROWS);
        OnnxRuntimePeer peer = new OnnxRuntimePeer(file(name + ".onnx"), tensor("input"))) {
      Rates rates =
          Rates.inTurns(
              CPU_TURNS, () -> new Rates(CPU_ROWS / batch.secondsOnDevice(), peer.rate(CPU_ROWS)));
      report(name, Precision.FP32, batch, CPU_ROWS, rates);
    }
  }

  private static Batch filled(Engine engine, String name, Precision precision, int rows)
      throws IOException {
    OnnxModel model = OnnxModel.read(Files.readAllBytes(file(name + ".onnx")), Options::readLocal);
    Tensor input = tensor("input");
    Batch batch =
        engine.newBatch(
            name + precision,
            () -> Graph.of(new Network(model.cutAt(model.outputNames()), precision)));
    IntStream.range(0, rows)
        .forEach(
            row -> batch.add(List.of(new RowPart.OfTensor(INPUT, to -> to.put(input.bytes())))));
    return batch;
  }

  private static void report(String name, Precision precision, Batch batch, int rows, Rates rates)
      throws IOException {
    batch.start();
    System.out.printf(
        Locale.ROOT,
        "  %s %9.1f %9.1f %6.2f  error %.0e%n",
        precision,
        rates.ours(),
        rates.theirs(),
        rates.ratio(),
        Benchmarks.error(batch.results(rows - 1).get(0).data().asFloatBuffer(), tensor(name)));
  }

  private static Tensor tensor(String name) throws IOException {
    return Npy.read(Files.readAllBytes(file(name + ".npy")));
  }

  private static Path file(String name) {
    return Benchmarks.folder().resolve(name);
  }
}
