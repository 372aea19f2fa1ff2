package io.convoy.spark.ml;

import static io.convoy.tensor.Checks.require;

import com.google.gson.Gson;
import io.convoy.onnx.OnnxModel;
import io.convoy.runtime.Sha256;
import io.convoy.spark.executor.HadoopFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.util.MLWriter;

/** Writes a {@link SavedStage}. */
final class StageWriter extends MLWriter {
  private final FunctionStage<?> stage;

  StageWriter(FunctionStage<?> stage) {
    this.stage = stage;
  }

  @Override
  public void saveImpl(String path) {
    Folder folder =
        new Folder(
            new Path(path),
            new HadoopFiles(sparkSession().sessionState().newHadoopConf()),
            new TreeMap<>());
    Map<String, Object> params = new TreeMap<>();
    for (Param<?> param : stage.params()) {
      if (stage.isDefined(param)) {
        params.put(param.name(), stage.getOrDefault(param));
      }
    }
    SavedStage saved =
        new SavedStage(
            stage.getClass().getName(),
            System.currentTimeMillis(),
            sparkSession().version(),
            stage.uid(),
            SavedStage.relocate(params, folder::copy),
            Map.of(),
            SavedStage.FORMAT,
            folder.hashes);
    // Last, so that a save that was cut short does not load.
    folder.write(
        SavedStage.METADATA, (new Gson().toJson(saved) + "\n").getBytes(StandardCharsets.UTF_8));
  }

  private record Folder(Path root, HadoopFiles files, Map<String, String> hashes) {
    String copy(String source, String extension) {
      byte[] content = ParamText.content(source).orElseGet(() -> files.read(source));
      String name = "convoy-" + hashes.size() + extension;
      add(name, content);
      if (extension.equals(".onnx")) {
        OnnxModel.read(content, weights -> copyBeside(source, weights));
      }
      return name;
    }

    private byte[] copyBeside(String model, String name) {
      require(
          ParamText.content(model).isEmpty(),
          "Cannot save the model: its weights are in the file '%s', so give its path rather than its bytes",
          name);
      byte[] content = files.readBeside(model, name);
      add(name, content);
      return content;
    }

    private void add(String name, byte[] content) {
      write(SavedStage.FILES + "/" + name, content);
      hashes.put(name, Sha256.hex(content));
    }

    void write(String name, byte[] content) {
      Path file = new Path(root, name);
      try (OutputStream out = file.getFileSystem(files.configuration()).create(file, false)) {
        out.write(content);
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot write '" + file + "': " + e.getMessage(), e);
      }
    }
  }
}
