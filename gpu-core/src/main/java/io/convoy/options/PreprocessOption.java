package io.convoy.options;

import static io.convoy.options.ImageSteps.both;
import static io.convoy.options.ImageSteps.sizes;
import static io.convoy.tensor.Checks.require;
import static java.util.Objects.requireNonNull;

import com.google.gson.JsonObject;
import io.convoy.image.Interpolation;
import io.convoy.image.Preprocessing;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads the option {@code preprocess}. */
public final class PreprocessOption {
  public static final String FORMS =
      "imagenet, none (RGB from 0 to 255, as it is), JSON with resize, method, crop, letterbox, channels, scale, mean and std,"
          + " or the path of a timm config.json or a Hugging Face preprocessor_config.json";

  private static final String IMAGENET =
      "{\"resize\": 256, \"crop\": 224, \"scale\": 0.00392156862745098, \"mean\": [0.485, 0.456, 0.406], \"std\": [0.229, 0.224, 0.225]}";
  private static final double TO_UNIT = 1 / 255.0;

  private PreprocessOption() {}

  /** Empty for {@code none}. */
  public static Optional<Preprocessing> parse(String text, Function<String, byte[]> files) {
    if (text.equalsIgnoreCase("none")) {
      return Optional.empty();
    }
    boolean isPath = !text.startsWith("{") && text.toLowerCase(Locale.ROOT).endsWith(".json");
    require(
        isPath || text.startsWith("{") || text.equalsIgnoreCase("imagenet"),
        "Invalid preprocess '%s': expected %s",
        text,
        FORMS);
    JsonObject json =
        Json.object(
            isPath
                ? new String(files.apply(text), StandardCharsets.UTF_8)
                : text.startsWith("{") ? text : IMAGENET,
            "preprocess");
    if (json.get("pretrained_cfg") instanceof JsonObject timm) {
      return Optional.of(fromTimm(Json.options(timm)));
    }
    boolean huggingFace =
        Stream.of("image_processor_type", "feature_extractor_type", "image_mean", "do_resize")
            .anyMatch(json::has);
    return Optional.of(huggingFace ? fromHuggingFace(json) : fromOwn(Json.options(json)));
  }

  private static Preprocessing fromOwn(Options options) {
    List<Integer> resize = sizes(options, "resize");
    List<Integer> crop = both(sizes(options, "crop"));
    List<Integer> letterbox = both(sizes(options, "letterbox"));
    require(
        letterbox.isEmpty() || (resize.isEmpty() && crop.isEmpty()),
        "Invalid preprocess: letterbox replaces resize and crop");

    Preprocessing.Colours colours = options.choice("channels", Preprocessing.Colours.RGB);
    Preprocessing steps =
        new Preprocessing(
            resize,
            options.choice("method", Interpolation.BILINEAR),
            letterbox.isEmpty() ? crop : letterbox,
            letterbox.isEmpty() ? Preprocessing.Framing.CENTRE : Preprocessing.Framing.LETTERBOX,
            colours,
            options.number("scale").orElse(1f),
            perChannel(options, "mean", 0, colours),
            perChannel(options, "std", 1, colours));
    options.rejectUnknown();
    return steps;
  }

  private static Preprocessing fromTimm(Options config) {
    int[] size =
        config
            .integers("input_size", "[channels, height, width]", 3)
            .orElseThrow(
                () -> new IllegalArgumentException("Invalid timm config: it has no input_size"));
    String mode = config.text("crop_mode").orElse("center");
    require(
        mode.equals("center") || mode.equals("squash"),
        "Invalid timm config: crop_mode '%s' is not center or squash",
        mode);
    require(
        mode.equals("squash") || size[1] == size[2],
        "Invalid timm config: a centre crop must be square");
    double share = config.decimal("crop_pct").orElse(0.875);
    List<Integer> resize =
        IntStream.of(size[1], size[2])
            .limit(mode.equals("squash") ? 2 : 1)
            .mapToObj(side -> (int) (side / share))
            .toList();
    Preprocessing.Colours colours =
        size[0] == 1 ? Preprocessing.Colours.GREY : Preprocessing.Colours.RGB;
    return new Preprocessing(
        resize,
        config.choice("interpolation", Interpolation.BICUBIC),
        List.of(size[1], size[2]),
        Preprocessing.Framing.CENTRE,
        colours,
        TO_UNIT,
        perChannel(config, "mean", 0, colours),
        perChannel(config, "std", 1, colours));
  }

  private static Preprocessing fromHuggingFace(JsonObject json) {
    Options config = Json.options(json);
    Predicate<String> on = name -> config.text(name).isEmpty() || config.flag(name);
    for (String step : List.of("do_pad", "rescale_offset", "keep_aspect_ratio")) {
      require(
          !config.flag(step),
          "Invalid preprocessor config: %s is not supported. Describe the steps in Convoy's own JSON",
          step);
    }
    List<Integer> resize = on.test("do_resize") ? huggingFaceSize(json, "size") : List.of();
    List<Integer> crop =
        config.flag("do_center_crop") ? both(huggingFaceSize(json, "crop_size")) : List.of();
    Optional<Double> share = config.decimal("crop_pct");
    if (share.isPresent() && resize.size() == 1) {
      // ConvNeXt's processor, which ResNet's uses too, crops only below 384 pixels.
      crop = both(resize);
      resize = resize.get(0) < 384 ? List.of((int) (resize.get(0) / share.get())) : crop;
    } else if (crop.isEmpty() && !(json.get("size") instanceof JsonObject)) {
      resize = both(resize);
    }
    int filter = config.integer("resample").orElse(2);
    Interpolation method =
        Map.of(0, Interpolation.NEAREST, 2, Interpolation.BILINEAR, 3, Interpolation.BICUBIC)
            .get(filter);
    require(method != null, "Invalid preprocessor config: resample %s is not 0, 2 or 3", filter);
    Options statistics = on.test("do_normalize") ? config : Options.of(Map.of());
    Preprocessing.Colours colours =
        config.flag("do_flip_channel_order")
            ? Preprocessing.Colours.BGR
            : Preprocessing.Colours.RGB;
    return new Preprocessing(
        resize,
        requireNonNull(method),
        crop,
        Preprocessing.Framing.CENTRE_DOWN,
        colours,
        on.test("do_rescale") ? config.decimal("rescale_factor").orElse(TO_UNIT) : 1,
        perChannel(statistics, "image_mean", 0, colours),
        perChannel(statistics, "image_std", 1, colours));
  }

  private static List<Integer> huggingFaceSize(JsonObject json, String name) {
    if (!(json.get(name) instanceof JsonObject size)) {
      return sizes(Json.options(json), name);
    }
    Options sides = Json.options(size);
    List<Integer> found =
        Stream.of("shortest_edge", "height", "width")
            .flatMap(side -> sides.integer(side).stream())
            .toList();
    sides.rejectUnknown();
    return found;
  }

  private static List<Double> perChannel(
      Options options, String name, double fallback, Preprocessing.Colours colours) {
    List<Double> values =
        options
            .tensor(name)
            .map(tensor -> tensor.values().boxed().toList())
            .orElse(List.of(fallback));
    return values.size() == 1 && colours.count() > 1
        ? Collections.nCopies(colours.count(), values.get(0))
        : values;
  }
}
