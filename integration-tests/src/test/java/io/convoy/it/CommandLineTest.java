package io.convoy.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.image.ImageDecoder;
import io.convoy.image.ImageEncoder;
import io.convoy.image.ImageFormat;
import io.convoy.image.PixelOrder;
import io.convoy.image.Pixels;
import io.convoy.testing.OnnxBuilder;
import java.awt.color.ColorSpace;
import java.awt.color.ICC_Profile;
import java.awt.image.BufferedImage;
import java.awt.image.Raster;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandLineTest {
  @TempDir Path folder;

  @Test
  void theDemoDrawsItsOwnPicturesWhenGivenNone() throws Exception {
    Launch demo = Launch.convoy(folder, "demo");

    assertThat(demo.output()).contains("Device: ", "] 24/24", "24 images in ", "images/s");
    assertThat(folder.resolve("convoy-demo/edges").toFile().list()).hasSize(24);
    assertThat(ImageIO.read(folder.resolve("convoy-demo/contact-sheet.png").toFile()).getWidth())
        .isGreaterThan(1000);
  }

  @Test
  void theDemoFindsEdgesInEveryPhotoAndNamesThoseItCannotRead() throws Exception {
    Path photos = Files.createDirectories(folder.resolve("my photos/trip"));
    BufferedImage halves = new BufferedImage(70, 40, BufferedImage.TYPE_INT_RGB);
    IntStream.range(0, 35 * 40).forEach(i -> halves.setRGB(i % 35, i / 35, 0xFFFFFF));
    ImageIO.write(halves, "png", photos.resolve("_DSC0001.PNG").toFile());
    Files.createFile(photos.resolve("empty.jpg"));

    Launch demo = Launch.convoy(folder, "demo", "my photos", "--output", "out");

    assertThat(demo.output())
        .contains(
            "1 images in", "Skipped trip/empty.jpg: Cannot read the image: the file is empty");
    Raster edges =
        ImageIO.read(folder.resolve("out/edges/trip/_DSC0001.PNG.jpg").toFile()).getRaster();
    assertThat(edges.getSample(34, 17, 0)).isGreaterThan(200);
    assertThat(edges.getSample(10, 17, 0)).isLessThan(10);
  }

  @Test
  void filterKeepsPathsAndProfilesAndOverwritesNothingUnasked() throws Exception {
    Path photos = Files.createDirectories(folder.resolve("in/trip"));
    byte[] profile = ICC_Profile.getInstance(ColorSpace.CS_LINEAR_RGB).getData();
    Pixels dots = new Pixels(1, 3, PixelOrder.RGB, new byte[] {0, 0, 0, 90, 60, 30, 0, 0, 0});
    for (ImageFormat format : List.of(ImageFormat.PNG, ImageFormat.JPEG)) {
      Files.write(
          photos.resolve("_a." + format), new ImageEncoder(format, 95).encode(dots, profile));
    }
    ImageIO.write(
        new BufferedImage(2, 2, BufferedImage.TYPE_INT_RGB),
        "bmp",
        photos.resolve("_a.bmp").toFile());
    Files.createFile(photos.resolve("empty.jpg"));
    Files.writeString(photos.resolve("Thumbs.db"), "no picture");
    String[] command =
        "filter --kernel box:3 --input in --output in/out --option on_error=null".split(" ");

    assertThat(Launch.convoy(folder, command).output())
        .contains(
            "3 images in", "Skipped trip/empty.jpg: Cannot read the image: the file is empty");

    Path results = folder.resolve("in/out/trip");
    assertThat(results.getParent().toFile().list()).containsExactly("trip");
    assertThat(results.toFile().list()).containsOnly("_a.PNG", "_a.JPEG", "_a.bmp.png");
    assertThat(ImageDecoder.profile(Files.readAllBytes(results.resolve("_a.JPEG"))))
        .isEqualTo(profile);
    Raster blurred = ImageIO.read(results.resolve("_a.PNG").toFile()).getRaster();
    assertThat(blurred.getPixels(0, 0, 3, 1, (int[]) null))
        .containsExactly(60, 40, 20, 30, 20, 10, 60, 40, 20);
    Launch again = Launch.convoy(folder, command);
    assertThat(again.exitCode()).isOne();
    assertThat(again.output()).contains("convoy: Cannot write", "--overwrite");
  }

  @Test
  void predictWritesLabelledRowsAndOverwritesNothingUnasked() throws Exception {
    OnnxBuilder onnx = new OnnxBuilder();
    onnx.write(
        folder.resolve("mean.onnx"), onnx.node("GlobalAveragePool", onnx.input("x", 1, 3, -1, -1)));
    BufferedImage green = new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB);
    green.setRGB(0, 0, 0x00C800);
    ImageIO.write(
        green, "png", Files.createDirectories(folder.resolve("in")).resolve("leaf.png").toFile());
    Files.writeString(folder.resolve("in/bad.jpg"), "no picture");
    Files.writeString(folder.resolve("labels.txt"), "\uFEFFred\r\ngreen \r\nblue\r\n\r\n");
    String command =
        "predict --model mean.onnx --preprocess none --input in --output out --format json --top-k 1 --labels labels.txt";

    assertThat(Launch.convoy(folder, command.split(" ")).output())
        .contains("convoy: Cannot read the image", "bad.jpg");
    assertThat(Launch.convoy(folder, (command + " --option on_error=null").split(" ")).output())
        .contains("Wrote 2 rows, 1 of them null");
    assertThat(Launch.convoy(folder, command.split(" ")).output()).contains("Add --overwrite");

    List<String> lines = new ArrayList<>();
    for (File part :
        folder.resolve("out").toFile().listFiles((parent, name) -> name.startsWith("part-"))) {
      lines.addAll(Files.readAllLines(part.toPath()));
    }
    assertThat(lines)
        .containsExactlyInAnyOrder(
            "{\"path\":\"bad.jpg\",\"prediction\":null}",
            "{\"path\":\"leaf.png\",\"prediction\":[{\"index\":1,\"label\":\"green\",\"score\":200.0}]}");
  }

  @Test
  void explainUsesWhatTuneWrote() throws Exception {
    String layer = "input=32x12x12 weights=32x32x3x3 padding=1";
    Launch tune =
        Launch.convoy(folder, "tune", "--layer", layer, "--batch", "2", "--output", "mine.json");
    Matcher best = Pattern.compile("precision=fp32: (\\S+ \\S+),").matcher(tune.output());
    assertThat(best.find()).as(tune.output()).isTrue();

    Launch explain = Launch.convoy(folder, "explain", "--layer", layer, "--tuning", "mine.json");

    assertThat(explain.output())
        .contains(best.group(1) + " (fastest for this layer in your tuning file)")
        .containsPattern("workspace [\\d.]+ MiB, [\\d.]+ ms");
  }

  @Test
  void explainListsAModelsLayers() throws Exception {
    OnnxBuilder onnx = new OnnxBuilder();
    onnx.write(
        folder.resolve("m.onnx"),
        onnx.convNorm(onnx.convNorm(onnx.input("x", 1, 3, -1, -1), 3, 8, 1, 1), 8, 8, 3, 8));
    assertThat(Launch.convoy(folder, "explain", "--model", "m.onnx", "--shape", "3x9x7").output())
        .containsSubsequence(
            "input=3x9x7 weights=8x3x1x1 precision=fp32\n  gemm",
            "input=8x9x7 weights=8x1x3x3 padding=[1,1,1,1] groups=8 precision=fp32\n  depthwise");
  }

  @Test
  void aMistakeGivesOneLineAndAFailingExitCode() throws Exception {
    Launch explain =
        Launch.convoy(
            folder, "explain", "--layer", "input=8x9x9 weights=8x8x2x2 algorithm=winograd");
    assertThat(explain.exitCode()).isOne();
    assertThat(explain.output().lines())
        .singleElement()
        .asString()
        .contains("Cannot use algorithm winograd", "not 2x2");
  }
}
