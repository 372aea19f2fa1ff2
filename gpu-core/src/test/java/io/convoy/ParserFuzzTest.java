package io.convoy;

import static io.convoy.testing.Fuzzer.damage;
import static io.convoy.testing.Fuzzer.pick;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.convoy.graph.Graph;
import io.convoy.options.Layers;
import io.convoy.options.Options;
import io.convoy.options.PreprocessOption;
import io.convoy.tensor.Npy;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import io.convoy.testing.Fuzzer;
import io.convoy.tuning.TuningFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** The parsers of small files and of options. */
class ParserFuzzTest {
  private static final Tensor FILTERS = Tensor.generate(Shape.of(2, 1, 3, 3), i -> i);

  @Test
  void npy() {
    String floats = new String(Npy.write(FILTERS), ISO_8859_1);
    List<String> files =
        List.of(
            floats,
            floats.replace("<f4", ">u4").replace("False", "True "),
            floats.replace("<f4", "<f2").replace("(2,", "(4,"),
            floats.replace("<f4", "<i8").replace("(2,", "(1,"));
    Fuzzer.run(3000, random -> damage(random, pick(random, files)).getBytes(ISO_8859_1), Npy::read);
  }

  @Test
  void convolutionOptions() {
    List<Map<String, String>> valid =
        List.of(
            Map.of("stride", "[1, 2]", "padding", "[1, 0, 2, 1]", "dilation", "2", "groups", "1"),
            Map.of("bias", "[0.5, 1]", "activation", "clip:-1,1", "padding", "same", "stride", "2"),
            Map.of("transposed", "true", "output_padding", "[1, 1]", "stride", "2", "groups", "2"),
            Map.of("activation", "leaky_relu:0.1", "algorithm", "winograd", "rounding", "ceil"),
            Map.of("weight_scale", "[1, 2]", "output_scale", "0.5", "requantize", "acl"));
    Fuzzer.run(
        3000,
        random -> damageOne(random, pick(random, valid)),
        options ->
            Graph.of(Layers.conv2d(FILTERS, Options.of(options)))
                .outputTypes(
                    List.of(TensorType.floats(options.containsKey("transposed") ? 2 : 1, 9, 9))));
  }

  @Test
  void quantisationOptions() {
    Map<String, String> valid = Map.of("scale", "0.5", "zero_point", "3", "dtype", "int8");
    Fuzzer.run(
        500, random -> damageOne(random, valid), options -> Layers.quantize(Options.of(options)));
  }

  @Test
  void preprocessing() {
    List<String> valid =
        """
        {"resize": 256, "crop": [224, 200], "method": "bicubic", "scale": 0.5, "mean": [1, 2, 3]}
        {"letterbox": [320, 320], "channels": "grey", "std": 255}
        {"pretrained_cfg": {"input_size": [3, 224, 224], "crop_pct": 0.9, "mean": [1, 2, 3]}}
        {"do_resize": true, "size": {"shortest_edge": 224}, "crop_pct": 0.875, "resample": 3}
        {"image_mean": [0.5], "size": 256, "do_center_crop": true, "crop_size": {"height": 9}}
        """
            .lines()
            .toList();
    Fuzzer.run(
        3000,
        random -> damage(random, pick(random, valid)),
        text -> PreprocessOption.parse(text, Options::readLocal));
  }

  @Test
  void tuningFile() throws IOException {
    List<String> lines;
    try (InputStream in = TuningFile.class.getResourceAsStream("h100.json")) {
      lines = new String(in.readAllBytes(), ISO_8859_1).lines().toList();
    }
    List<String> choices = lines.subList(1, lines.size() - 1);
    Fuzzer.run(
        2000,
        random ->
            damage(random, lines.get(0) + pick(random, choices) + lines.get(lines.size() - 1)),
        text -> TuningFile.parse(text, "fuzzed"));
  }

  private static Map<String, String> damageOne(Random random, Map<String, String> options) {
    Map<String, String> damaged = new TreeMap<>(options);
    damaged.compute(
        pick(random, List.copyOf(damaged.keySet())), (name, value) -> damage(random, value));
    return damaged;
  }
}
