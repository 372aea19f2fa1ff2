package io.convoy.testing;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import ai.onnxruntime.platform.Fp16Conversions;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The independent reference for whole networks. */
public final class OnnxRuntime implements AutoCloseable {
  private static final OrtEnvironment ENVIRONMENT =
      OrtEnvironment.getEnvironment(OrtLoggingLevel.ORT_LOGGING_LEVEL_ERROR);

  private final OrtSession session;

  public OnnxRuntime(Path model) throws OrtException {
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      // Its faster 8-bit product saturates on CPUs without VNNI.
      options.addConfigEntry("session.x64quantprecision", "1");
      session = ENVIRONMENT.createSession(model.toString(), options);
    }
  }

  /** The shape of one row of the only input, with {@code free} for open extents. */
  public Shape rowShape(int free) throws OrtException {
    return Shape.of(
        Arrays.stream(input().getShape())
            .skip(1)
            .mapToInt(extent -> extent < 0 ? free : (int) extent)
            .toArray());
  }

  /** Runs one row as a batch of one. */
  public List<double[]> run(Tensor row) throws OrtException {
    long[] shape = row.shape().prepend(1).extents().stream().mapToLong(extent -> extent).toArray();
    FloatBuffer values = row.bytes().asFloatBuffer();
    try (OnnxTensor tensor =
            input().type == OnnxJavaType.FLOAT16
                ? OnnxTensor.createTensor(
                    ENVIRONMENT,
                    Fp16Conversions.convertFloatBufferToFp16Buffer(values),
                    shape,
                    OnnxJavaType.FLOAT16)
                : OnnxTensor.createTensor(ENVIRONMENT, values, shape);
        OrtSession.Result results =
            session.run(Map.of(session.getInputNames().iterator().next(), tensor))) {
      return IntStream.range(0, results.size())
          .mapToObj(i -> ((OnnxTensor) results.get(i)).getFloatBuffer())
          .map(floats -> IntStream.range(0, floats.limit()).mapToDouble(floats::get).toArray())
          .toList();
    }
  }

  @Override
  public void close() throws OrtException {
    session.close();
  }

  private TensorInfo input() throws OrtException {
    return (TensorInfo) session.getInputInfo().values().iterator().next().getInfo();
  }
}
