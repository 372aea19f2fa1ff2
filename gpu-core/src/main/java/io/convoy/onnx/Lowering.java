package io.convoy.onnx;

import static io.convoy.tensor.Checks.require;
import static io.convoy.tensor.Checks.requireInput;
import static java.util.Objects.requireNonNull;

import io.convoy.graph.Precision;
import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.tensor.BadInputException;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lowers a model for inputs of known shapes. It goes on after a fault, to report them all. */
final class Lowering {
  private static final int MOST_FAULTS_SHOWN = 100;

  private final Network network;
  private final Limits limits = new Limits();
  private final ConstantNodes constants = new ConstantNodes(limits);
  private final Map<String, Operand> tensors = new HashMap<>();
  private final Map<List<Object>, Node> joined = new HashMap<>();
  private final Map<Node, List<Node>> sequences = new HashMap<>();
  private final Set<String> failed = new HashSet<>();
  private final List<String> faults = new ArrayList<>();

  private Lowering(Network network) {
    this.network = network;
  }

  /**
   * The model's outputs.
   *
   * @throws BadInputException listing each node that cannot be run
   */
  static List<Node> lower(Network network, List<Operand> inputs) {
    Lowering lowering = run(network, inputs);
    OnnxModel model = network.model();
    List<String> faults = lowering.faults;
    requireInput(
        faults.isEmpty(),
        "Cannot run the model on input %s:\n  %s%s",
        inputs.stream()
            .map(input -> input.node().shape().toString())
            .collect(Collectors.joining(", ")),
        String.join("\n  ", faults.subList(0, Math.min(MOST_FAULTS_SHOWN, faults.size()))),
        faults.size() > MOST_FAULTS_SHOWN
            ? "\n  and " + (faults.size() - MOST_FAULTS_SHOWN) + " more"
            : "");
    List<Node> outputs =
        model.outputs().stream().map(output -> lowering.find(output.name()).node()).toList();
    outputs.forEach(output ->
        requireInput(
            output.shape().size() > 0,
            "Cannot run the model: an output of shape %s is empty",
            output.shape()));
    return outputs;
  }

  /** The shape of every tensor that can be computed. */
  static Map<String, Shape> shapes(Network network, List<Operand> inputs) {
    return run(network, inputs).tensors.entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().node().shape()));
  }

  private static Lowering run(Network network, List<Operand> inputs) {
    Lowering lowering = new Lowering(network);
    IntStream.range(0, inputs.size())
        .forEach(i -> lowering.tensors.put(network.model().inputs().get(i).name(), inputs.get(i)));
    try {
      network.model().operators().forEach(lowering::visit);
    } catch (Limits.Exceeded e) {
      throw new BadInputException("Cannot run the model: " + e.getMessage(), e);
    }
    return lowering;
  }

  static Operand constant(OnnxModel.Stored stored) {
    require(stored.fault() == null, "%s", String.valueOf(stored.fault()));
    return new Operand(new Node.Constant(stored.value()), stored.kind(), false);
  }

  /** DenseNet joins ever longer lists. Extending the last result lets them all share one tensor. */
  Node concat(List<Node> parts, int axis) {
    Node prefix = joined.get(List.of(axis, parts.subList(0, parts.size() - 1)));
    Node result =
        Nodes.concat(prefix == null ? parts : List.of(prefix, parts.get(parts.size() - 1)), axis);
    joined.put(List.of(axis, parts), result);
    return result;
  }

  /**
   * Lowers a branch, or one iteration of a loop. ONNX keeps its names apart from the outer ones.
   */
  List<Operand> inline(OnnxModel.Body body, List<Operand> inputs) {
    limits.addEntries(1.0 + body.weights().size() + inputs.size() + body.outputs().size());
    body.weights().forEach((name, stored) -> tensors.put(name, constant(stored)));
    IntStream.range(0, inputs.size())
        .forEach(i -> tensors.put(body.inputs().get(i), inputs.get(i)));
    body.operators().forEach(this::visit);
    require(body.outputs().stream().noneMatch(failed::contains), "its body cannot be run");
    return body.outputs().stream().map(this::find).toList();
  }

  /** An empty tensor that stands for a list of others. */
  Node sequence(List<Node> items) {
    limits.addEntries(items.size());
    Node token = Nodes.integers();
    sequences.put(token, items);
    return token;
  }

  List<Node> itemsOf(Node token) {
    require(sequences.containsKey(token), "its input is not a sequence");
    return requireNonNull(sequences.get(token));
  }

  int opset() {
    return network.model().opset();
  }

  Precision precision() {
    return network.precision();
  }

  Limits limits() {
    return limits;
  }

  Node shortened(Node node) {
    return constants.shortened(node);
  }

  Tensor value(Node constant) {
    return constants.value(constant);
  }

  Object identity() {
    return network;
  }

  private void visit(OnnxModel.Operator operator) {
    limits.addOperator();
    limits.addEntries(operator.inputs().size() + operator.outputs().size());
    try {
      Operators.Entry entry =
          Operators.find(operator.type())
              .orElseThrow(() -> new IllegalArgumentException("the operator is not supported"));
      List<String> unknown =
          operator.attributes().keySet().stream()
              .filter(name -> !entry.attributes().contains(name))
              .toList();
      require(unknown.isEmpty(), "its attribute %s is not supported", String.join(", ", unknown));
      if (failed.isEmpty() || operator.reads().noneMatch(failed::contains)) {
        apply(operator, entry);
        return;
      }
    } catch (IllegalArgumentException
        | IndexOutOfBoundsException
        | ArithmeticException
        | NoSuchElementException e) {
      // The last three come from a node whose inputs or attributes break the standard.
      faults.add(
          operator.type()
              + " '"
              + operator.name()
              + "': "
              + (e instanceof IllegalArgumentException
                  ? e.getMessage()
                  : "it is malformed (" + e.getMessage() + ")"));
    }
    operator.outputs().stream().filter(name -> !name.isEmpty()).forEach(failed::add);
  }

  private void apply(OnnxModel.Operator operator, Operators.Entry entry) {
    List<@Nullable Operand> inputs = new ArrayList<>();
    operator.inputs().forEach(name -> inputs.add(name.isEmpty() ? null : find(name)));
    Use use = new Use(operator, inputs, this);
    List<Node> results = entry.lower().apply(use);
    boolean sized =
        List.of("Shape", "Size", "If", "Loop").contains(operator.type())
            || inputs.stream().anyMatch(input -> input != null && input.sized());
    for (int i = 0; i < use.outputCount(); i++) {
      if (use.wants(i)) {
        require(i < results.size(), "its output %s is not supported", i + 1);
        Node result = shortened(checked(results.get(i)));
        tensors.put(operator.outputs().get(i), new Operand(result, use.resultKind(i), sized));
      }
    }
  }

  private static Node checked(Node result) {
    Shape shape = result.shape();
    Limits.requireRank(shape.rank());
    require(
        shape.extents().stream().allMatch(extent -> extent >= 0)
            && shape.size() <= Integer.MAX_VALUE,
        "its result would have the shape %s, and a tensor may have up to 2^31 elements",
        shape.extents());
    require(result.isConstant() || shape.size() > 0, "its result is empty");
    return result;
  }

  private Operand find(String name) {
    return tensors.computeIfAbsent(
        name,
        key -> {
          OnnxModel.Stored stored = network.model().weights().get(name);
          require(stored != null, "nothing before it gives the tensor '%s'", name);
          return constant(requireNonNull(stored));
        });
  }
}
