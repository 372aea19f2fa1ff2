package io.convoy.bench;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import io.convoy.tensor.Tensor;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;

/** A network in ONNX Runtime at its defaults, in this process so that it can take turns. */
final class OnnxRuntimePeer implements AutoCloseable {
  private static final int SAMPLES = 5;

  private final OrtEnvironment runtime = OrtEnvironment.getEnvironment();
  private final OrtSession session;
  private final Tensor row;

  OnnxRuntimePeer(Path model, Tensor row) throws OrtException {
    session = runtime.createSession(model.toString());
    this.row = row;
  }

  /** Images a second: the better of whole batches and single rows, each a median like Convoy's. */
  double rate(int batch) throws OrtException {
    return Math.max(rateOf(batch), rateOf(1));
  }

  @Override
  public void close() throws OrtException {
    session.close();
  }

  private double rateOf(int rows) throws OrtException {
    FloatBuffer values = FloatBuffer.allocate(rows * row.size());
    IntStream.range(0, rows).forEach(i -> values.put(row.bytes().asFloatBuffer()));
    long[] shape =
        IntStream.concat(IntStream.of(rows), Arrays.stream(row.shape().toArray()))
            .asLongStream()
            .toArray();
    double[] rates = new double[SAMPLES];
    try (OnnxTensor input = OnnxTensor.createTensor(runtime, values.flip(), shape)) {
      for (int i = 0; i < SAMPLES; i++) {
        long start = System.nanoTime();
        session.run(Map.of("image", input)).close();
        rates[i] = rows * 1e9 / (double) (System.nanoTime() - start);
      }
    }
    Arrays.sort(rates);
    return rates[SAMPLES / 2];
  }
}
