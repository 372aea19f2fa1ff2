package io.convoy.kernels;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One specialisation of a {@code .cl} file. Equal sources share one compiled program. */
public record KernelSource(String file, Map<String, String> defines) {
  private static final Pattern INCLUDE = Pattern.compile("(?m)^#include \"(.+)\"$");
  private static final String SM90A_MARKER = "//sm90a ";

  private static final Map<String, String> EXPANDED = new ConcurrentHashMap<>();

  public KernelSource {
    defines = Collections.unmodifiableMap(new TreeMap<>(defines));
  }

  static KernelSource of(String file, Access access) {
    return new KernelSource(file, Map.of())
        .with("USUAL_ITEMS", Kernels.ITEMS)
        .with("LANES", access.lanes())
        .with("INPUT_HALF", access.input() == Storage.FP16)
        .with("OUTPUT_HALF", access.output() == Storage.FP16)
        .with("ON_CPU", access.target().isCpu())
        .with("NVIDIA_PTX", access.target().hasTensorCores());
  }

  KernelSource with(String name, int value) {
    return with(name, Integer.toString(value));
  }

  KernelSource with(String name, boolean value) {
    return with(name, value ? 1 : 0);
  }

  /** Not public: values come from numbers and enums, and never from a user's text. */
  KernelSource with(String name, String value) {
    Map<String, String> extended = new TreeMap<>(defines);
    extended.put(name, value);
    return new KernelSource(file, extended);
  }

  KernelSource with(EpilogueKind epilogue) {
    KernelSource source =
        epilogue.formula().steps().isEmpty() ? this : with("FORMULA", epilogue.formula().code());
    return source
        .with("CHEAP_EPILOGUE", epilogue.isCheap())
        .with("ONLY_CLIPS", epilogue.onlyClips())
        .with("RESIDUAL", epilogue.residual())
        .with("ACTIVATION", "activation_" + epilogue.activation().name().toLowerCase(Locale.ROOT))
        .with("REQUANTIZE", "REQUANTIZE_" + epilogue.requantization())
        .with("RAGGED", epilogue.ragged());
  }

  KernelSource sweeping(Kernels.Sweep y, Kernels.Sweep x) {
    return with("KERNEL_HEIGHT", y.kernel())
        .with("KERNEL_WIDTH", x.kernel())
        .with("STRIDE_Y", y.stride())
        .with("STRIDE_X", x.stride())
        .with("DILATION_Y", y.dilation())
        .with("DILATION_X", x.dilation());
  }

  /** The whole program: the definitions, then the file with each include in place, once. */
  public String text() {
    StringBuilder text = new StringBuilder();
    defines.forEach((name, value) -> text.append("#define " + name + " " + value + "\n"));
    return text.append(expanded(file)).toString();
  }

  /** Whether the PTX compiled from this source must pass through {@link #enableSm90a}. */
  public boolean needsSm90a() {
    return "1".equals(defines.get("HOPPER"));
  }

  /**
   * Turns the instructions that {@code hopper.cl} hid in comments into code, and applies {@code
   * MOST_REGISTERS}. The driver's own option for that is ignored once a work-group size is fixed.
   */
  public String enableSm90a(String ptx) {
    String most = defines.get("MOST_REGISTERS");
    return ptx.replace(".reqntid", most == null ? ".reqntid" : ".maxnreg " + most + "\n.reqntid")
        .replace("exit; //before sm90a", "")
        .replace(SM90A_MARKER, "")
        .replaceFirst("\\.target sm_90\\b", ".target sm_90a");
  }

  private static String once(String file) {
    String guard = "INCLUDED_" + file.replaceAll("\\W", "_");
    return "#ifndef " + guard + "\n#define " + guard + "\n" + expanded(file) + "#endif";
  }

  // Includes nest, which computeIfAbsent forbids.
  private static String expanded(String file) {
    if (!EXPANDED.containsKey(file)) {
      EXPANDED.put(file, expand(file));
    }
    return requireNonNull(EXPANDED.get(file));
  }

  private static String expand(String file) {
    try (InputStream in = requireNonNull(KernelSource.class.getResourceAsStream(file), file)) {
      return INCLUDE
          .matcher(new String(in.readAllBytes(), StandardCharsets.UTF_8))
          .replaceAll(include -> Matcher.quoteReplacement(once(include.group(1))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
