// The functions that run in vectors: the name, the call for element i, and the
// range of typical arguments.
#define FUNCTIONS_OF(X, T, f)                                                  \
  X(T, exp##f, exp##f(x[i]), -20, 20)                                          \
  X(T, exp2##f, exp2##f(x[i]), -20, 20)                                        \
  X(T, expm1##f, expm1##f(x[i]), -4, 4)                                        \
  X(T, log##f, log##f(x[i]), 0, 100)                                           \
  X(T, log2##f, log2##f(x[i]), 0, 100)                                         \
  X(T, log10##f, log10##f(x[i]), 0, 100)                                       \
  X(T, log1p##f, log1p##f(x[i]), -0.5, 4)                                      \
  X(T, pow##f, pow##f(x[i], y[i]), 0, 8)                                       \
  X(T, sin##f, sin##f(x[i]), -10, 10)                                          \
  X(T, cos##f, cos##f(x[i]), -10, 10)                                          \
  X(T, sincos##f, (sincos##f(x[i], &first, &second[i]), first), -10, 10)       \
  X(T, atan2##f, atan2##f(x[i], y[i]), -10, 10)                                \
  X(T, sinh##f, sinh##f(x[i]), -4, 4)                                          \
  X(T, cosh##f, cosh##f(x[i]), -4, 4)                                          \
  X(T, tanh##f, tanh##f(x[i]), -4, 4)                                          \
  X(T, erf##f, erf##f(x[i]), -3, 3)
#define FUNCTIONS(X) FUNCTIONS_OF(X, float, f) FUNCTIONS_OF(X, double, )
