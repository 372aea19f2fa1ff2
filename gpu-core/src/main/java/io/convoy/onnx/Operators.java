package io.convoy.onnx;

import io.convoy.graph.node.Node;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/** The ONNX operators that Convoy runs, each with all the attributes that it understands. */
public final class Operators {
  /** How to lower one operator. */
  record Entry(Set<String> attributes, Function<Use, List<Node>> lower) {}

  private static final Operators ALL = new Operators();

  private final Map<String, Entry> entries = new TreeMap<>();

  private Operators() {
    ArithmeticOperators.addTo(this);
    ActivationOperators.addTo(this);
    ShapeOperators.addTo(this);
    SamplingOperators.addTo(this);
    NormalizationOperators.addTo(this);
    ProductOperators.addTo(this);
    QuantizedOperators.addTo(this);
    ControlOperators.addTo(this);
  }

  /** Each operator's name, with its attributes. */
  public static Map<String, Set<String>> supported() {
    Map<String, Set<String>> table = new TreeMap<>();
    ALL.entries.forEach((name, entry) -> table.put(name, entry.attributes));
    return table;
  }

  static Optional<Entry> find(String name) {
    return Optional.ofNullable(ALL.entries.get(name));
  }

  /** {@code signature} is the operator's name, then its attributes, separated by spaces. */
  void add(String signature, Function<Use, Node> lower) {
    addWithOutputs(signature, use -> List.of(lower.apply(use)));
  }

  void addWithOutputs(String signature, Function<Use, List<Node>> lower) {
    List<String> words = List.of(signature.split(" "));
    entries.put(words.get(0), new Entry(new TreeSet<>(words.subList(1, words.size())), lower));
  }
}
