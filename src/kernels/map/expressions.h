// The element-wise functions, as X(name, inputs, expression). `a` and `b` are elements of the
// inputs, and `k0` to `k2` the scalars. Each expression is compiled for vectors of FLOAT, and as
// its list says for single DOUBLE and INT64 values. So it uses only what loops.h and wide.c both
// define: C(constant), choose(condition, yes, no), is_nan, and the functions that end in _of.
#pragma once

// As in NumPy, these give a NaN if either operand is one.
#define MAX_OF(x, y) choose(((x) < (y)) | is_nan(y), y, x)
#define MIN_OF(x, y) choose(((x) > (y)) | is_nan(y), y, x)
#define SIGMOID_TIMES(factor, x) ((factor) / (C(1) + exp_of(-(x))))
#define HARDSIGMOID(x) (MIN_OF(MAX_OF((x) + C(3), C(0)), C(6)) / C(6))
#define GELU(x) (C(0.5) * (x) * (C(1) + SLEEF(erf)((x)*C(M_SQRT1_2))))
// 0.5 * (1 + tanh(u)) is sigmoid(2 * u), which does not cancel.
#define GELU_TANH(x) \
    SIGMOID_TIMES(x, C(M_2_SQRTPI *M_SQRT2) * ((x) + C(0.044715) * (x) * (x) * (x)))

// For every type. The result is 1 or 0.
#define SA_MAP_COMPARISONS(X)            \
    X(EQ, 2, choose(a == b, C(1), C(0))) \
    X(GT_SCALAR, 1, choose(a > k0, C(1), C(0)))

// For every type. Integers wrap.
#define SA_MAP_ARITHMETIC(X)                                          \
    X(ABS, 1, abs_of(a))                                              \
    X(NEG, 1, -a)                                                     \
    X(SIGN, 1, choose(a > C(0), C(1), choose(a < C(0), C(-1), C(0)))) \
    X(RELU, 1, MAX_OF(a, C(0)))                                       \
    X(THRESHOLD, 1, choose(a <= k0, k1, a))                           \
    X(CLAMP, 1, MIN_OF(MAX_OF(a, k0), k1))                            \
    X(CLAMP_MIN, 1, MAX_OF(a, k0))                                    \
    X(CLAMP_MAX, 1, MIN_OF(a, k0))                                    \
    X(ADD, 2, a + k0 * b)                                             \
    X(ADD_SCALAR, 1, a + k1 * k0)                                     \
    X(SUB, 2, a - k0 * b)                                             \
    X(SUB_SCALAR, 1, a - k1 * k0)                                     \
    X(MUL, 2, a *b)                                                   \
    X(MUL_SCALAR, 1, a *k0)                                           \
    X(POW, 2, pow_of(a, b))                                           \
    X(POW_OF_SCALAR, 1, pow_of(k0, a))

// For FLOAT and DOUBLE. Integers give FLOAT.
#define SA_MAP_REAL(X)         \
    X(DIV, 2, a / b)           \
    X(DIV_SCALAR, 1, a / k0)   \
    X(EXP, 1, exp_of(a))       \
    X(LOG, 1, SLEEF(log)(a))   \
    X(SQRT, 1, sqrt_of(a))     \
    X(SIN, 1, SLEEF(sin)(a))   \
    X(COS, 1, SLEEF(cos)(a))   \
    X(TANH, 1, SLEEF(tanh)(a)) \
    X(SIGMOID, 1, SIGMOID_TIMES(C(1), a))

// For FLOAT alone.
#define SA_MAP_ACTIVATIONS(X)                                     \
    X(SILU, 1, SIGMOID_TIMES(a, a))                               \
    X(SWIGLU, 2, SIGMOID_TIMES(a, a) * b)                         \
    X(GELU, 1, GELU(a))                                           \
    X(GELU_TANH, 1, GELU_TANH(a))                                 \
    X(GEGLU, 2, GELU(a) * b)                                      \
    X(GEGLU_TANH, 2, GELU_TANH(a) * b)                            \
    X(HARDSIGMOID, 1, HARDSIGMOID(a))                             \
    X(HARDSWISH, 1, a *HARDSIGMOID(a))                            \
    X(LEAKY_RELU, 1, choose(a > C(0), a, a * k0))                 \
    X(ELU, 1, k1 *choose(a > C(0), a, k0 * SLEEF(expm1)(a * k2))) \
    X(SOFTPLUS, 1, choose(k0 *a > k1, a, SLEEF(log1p)(exp_of(k0 * a)) / k0))

#define SA_MAP_FUNCTIONS(X) \
    SA_MAP_COMPARISONS(X) SA_MAP_ARITHMETIC(X) SA_MAP_REAL(X) SA_MAP_ACTIVATIONS(X)
