package io.convoy.kernels;

import java.util.List;
import java.util.stream.Collectors;

/**
 * A chain of element-wise steps, whose last is the result; with none, that is the first operand. It
 * names its constants by position, so formulas that differ only in those share a program.
 */
public record Formula(List<Step> steps) {
  public static final int MAX_OPERANDS = 6;
  public static final Formula IDENTITY = new Formula(List.of());

  /** What a step can read. */
  public enum Source {
    OPERAND,
    CONSTANT,
    STEP
  }

  /** One of the operands, constants or earlier steps. */
  public record Term(Source source, int index) {
    private String code() {
      return switch (source) {
        case OPERAND -> "x" + index;
        case CONSTANT -> "(floatv)k[" + index + "]";
        case STEP -> "v" + index;
      };
    }
  }

  /** One function call. */
  public record Step(Elementwise function, List<Term> arguments) {}

  String code() {
    StringBuilder code = new StringBuilder();
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      code.append("const floatv v" + i + " = " + step.function.symbol())
          .append(
              step.arguments.stream()
                  .map(Term::code)
                  .collect(Collectors.joining(", ", "(", "); ")));
    }
    return code + "return " + (steps.isEmpty() ? "x0" : "v" + (steps.size() - 1)) + ";";
  }
}
