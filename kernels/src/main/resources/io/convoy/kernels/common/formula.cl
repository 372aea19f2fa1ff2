// Element-wise functions, and the formula that the planner composed from them. Truth is 1 or 0.
//
// FORMULA    statements over the operands x0 to x5 and the constants k[]; see Formula.java

#define UNARY(name, expression) \
  INLINE floatv formula_##name(const floatv x) { return expression; }
#define BINARY(name, expression) \
  INLINE floatv formula_##name(const floatv x, const floatv y) { return expression; }
#define TRUTH(condition) select((floatv)0.0f, (floatv)1.0f, condition)

// clang-format off
UNARY(abs, fabs(x))
UNARY(ceil, ceil(x))
UNARY(cos, cos(x))
UNARY(erf, error_function(x))
UNARY(exp, exp(x))
UNARY(expm1, expm1(x))
UNARY(floor, floor(x))
UNARY(log, log(x))
UNARY(round, rint(x))
UNARY(sigmoid, activation_sigmoid(x, 0, 0))
UNARY(sin, sin(x))
UNARY(softplus, activation_softplus(x, 0, 0))
UNARY(sqrt, sqrt(x))
UNARY(tanh, tanh(x))
UNARY(truncate, trunc(x))
BINARY(add, x + y)
BINARY(subtract, x - y)
BINARY(multiply, x * y)
BINARY(divide, x / y)
BINARY(power, pow(x, y))
BINARY(max, select(x, y, isless(x, y) | isnan(y)))
BINARY(min, select(x, y, isless(y, x) | isnan(y)))
BINARY(equal, TRUTH(x == y))
BINARY(less, TRUTH(x < y))
// clang-format on

INLINE floatv formula_clip(const floatv x, const floatv low, const floatv high) {
  return clip(x, low, high);
}

INLINE floatv formula_where(const floatv condition, const floatv x, const floatv y) {
  return select(x, y, condition == 0.0f);
}

INLINE floatv formula(__global const float *restrict k, const floatv x0, const floatv x1,
                      const floatv x2, const floatv x3, const floatv x4, const floatv x5) {
  FORMULA
}
