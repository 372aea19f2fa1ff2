package io.convoy.onnx;

import static io.convoy.tensor.Checks.require;

import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What Convoy keeps of an ONNX file: the nodes and weights that its outputs need. */
public record OnnxModel(
    int opset,
    List<Port> inputs,
    List<Port> outputs,
    List<Operator> operators,
    Map<String, Stored> weights)
    implements Serializable {

  /**
   * A graph's input or output.
   *
   * @param type the ONNX element type's number
   * @param shape null if the file does not give even the rank
   */
  public record Port(String name, int type, @Nullable Shape shape) implements Serializable {}

  /**
   * An attribute is a {@link Stored}, a {@link Body}, a string, or a list of one or more doubles.
   */
  record Operator(
      String type,
      String name,
      List<String> inputs,
      List<String> outputs,
      Map<String, Object> attributes)
      implements Serializable {
    /** Its inputs, and whatever its bodies read. */
    Stream<String> reads() {
      Stream<Body> bodies =
          attributes.values().stream().filter(Body.class::isInstance).map(Body.class::cast);
      return Stream.concat(
          inputs.stream(),
          bodies.flatMap(body ->
              Stream.concat(
                  body.outputs.stream(), body.operators.stream().flatMap(Operator::reads))));
    }
  }

  /** A branch, or the body of a loop. */
  record Body(
      List<String> inputs,
      List<String> outputs,
      List<Operator> operators,
      Map<String, Stored> weights)
      implements Serializable {}

  /** A constant, or else why it cannot be used. */
  record Stored(Kind kind, Tensor value, @Nullable String fault) implements Serializable {}

  /**
   * Reads a model, which shares the bytes of its files, so they must not change later.
   *
   * @param siblings reads a file in the model's folder, by its relative path
   */
  public static OnnxModel read(byte[] file, Function<String, byte[]> siblings) {
    return new OnnxReader(siblings).read(file);
  }

  /** The names of all tensors that {@link #cutAt} accepts, in the order of their computation. */
  public List<String> tensorNames() {
    return operators.stream()
        .flatMap(operator -> operator.outputs.stream())
        .filter(name -> !name.isEmpty())
        .toList();
  }

  public List<String> outputNames() {
    return outputs.stream().map(Port::name).toList();
  }

  /** The model that computes only these tensors. */
  public OnnxModel cutAt(List<String> names) {
    Set<String> known = new HashSet<>(tensorNames());
    known.addAll(weights.keySet());
    inputs.forEach(input -> known.add(input.name));
    for (String name : names) {
      require(
          known.contains(name),
          "Invalid output '%s': the model has no such tensor. model_info lists them",
          name);
    }
    require(
        !names.isEmpty() && Set.copyOf(names).size() == names.size(),
        "Invalid output %s: expected one or more different names",
        names);
    Set<String> needed = new HashSet<>(names);
    Deque<Operator> kept = new ArrayDeque<>();
    for (int i = operators.size() - 1; i >= 0; i--) {
      Operator operator = operators.get(i);
      if (operator.outputs.stream().anyMatch(name -> !name.isEmpty() && needed.contains(name))) {
        List<String> wanted =
            operator.outputs.stream().map(name -> needed.contains(name) ? name : "").toList();
        kept.addFirst(
            new Operator(
                operator.type, operator.name, operator.inputs, wanted, operator.attributes));
        operator.reads().filter(name -> !name.isEmpty()).forEach(needed::add);
      }
    }
    Map<String, Stored> used = new TreeMap<>(weights);
    used.keySet().retainAll(needed);
    return new OnnxModel(
        opset,
        inputs,
        names.stream().map(name -> new Port(name, 0, null)).toList(),
        List.copyOf(kept),
        used);
  }

  /** Whether it was exported in half precision. */
  public boolean isHalf() {
    return weights.values().stream()
        .anyMatch(stored -> stored.kind == Kind.HALF && stored.value.shape().rank() > 1);
  }
}
