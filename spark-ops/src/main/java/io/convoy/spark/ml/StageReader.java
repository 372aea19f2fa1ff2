package io.convoy.spark.ml;

import static io.convoy.tensor.Checks.require;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import io.convoy.options.Json;
import io.convoy.runtime.Sha256;
import io.convoy.spark.executor.HadoopFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.apache.spark.ml.util.MLReader;

/**
 * Reads a {@link SavedStage}. Its files are copied to the driver's temporary folder until the JVM
 * ends, so the stage outlives the folder that it came from, and can be saved over it.
 */
public final class StageReader<S extends FunctionStage<S>> extends MLReader<S> {
  // By content, so that a server that loads one pipeline again and again keeps one copy.
  private static final Map<Map<String, String>, Path> COPIES = new HashMap<>();

  private final Function<String, S> fromUid;

  public StageReader(Function<String, S> fromUid) {
    this.fromUid = fromUid;
  }

  @Override
  public S load(String path) {
    HadoopFiles files = new HadoopFiles(sparkSession().sessionState().newHadoopConf());
    SavedStage saved = parse(files.read(path + "/" + SavedStage.METADATA), path);
    S stage = fromUid.apply(saved.uid());
    require(
        saved.className().equals(stage.getClass().getName()),
        "Cannot load '%s' as a %s: it holds a %s",
        path,
        stage.getClass().getSimpleName(),
        saved.className());
    Path copy = copyOnce(saved.files(), path + "/" + SavedStage.FILES, files);
    SavedStage.relocate(
            saved.paramMap(),
            (name, extension) ->
                new org.apache.hadoop.fs.Path(inside(copy, name).toUri()).toString())
        .forEach((name, value) -> stage.set(stage.getParam(name), value));
    return stage;
  }

  private static SavedStage parse(byte[] metadata, String path) {
    JsonObject json =
        Json.object(new String(metadata, StandardCharsets.UTF_8), "metadata in '" + path + "'");
    require(json.has("convoyFormat"), "Cannot load '%s': it is not one of Convoy's stages", path);
    require(
        json.get("convoyFormat").equals(new JsonPrimitive(SavedStage.FORMAT)),
        "Cannot load '%s': it has format %s, and this release reads %s. Upgrade Convoy",
        path,
        json.get("convoyFormat"),
        SavedStage.FORMAT);
    return new Gson().fromJson(json, SavedStage.class);
  }

  private static synchronized Path copyOnce(
      Map<String, String> hashes, String from, HadoopFiles files) {
    Path known = COPIES.get(hashes);
    if (known != null
        && hashes.keySet().stream().allMatch(name -> Files.exists(known.resolve(name)))) {
      return known;
    }
    try {
      Path folder = Files.createTempDirectory("convoy-stage");
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(folder.toFile())));
      for (Map.Entry<String, String> file : hashes.entrySet()) {
        Path to = inside(folder, file.getKey());
        byte[] content = files.read(from + "/" + file.getKey());
        require(
            Sha256.hex(content).equals(file.getValue()),
            "Cannot load '%s/%s': it is damaged, or has changed since it was saved",
            from,
            file.getKey());
        FileUtils.writeByteArrayToFile(to.toFile(), content);
      }
      COPIES.put(hashes, folder);
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot copy '" + from + "' to a temporary folder: " + e, e);
    }
  }

  private static Path inside(Path folder, String name) {
    Path file = folder.resolve(name).normalize();
    require(
        file.startsWith(folder.normalize()),
        "Cannot load the stage: its file '%s' is outside its folder",
        name);
    return file;
  }
}
