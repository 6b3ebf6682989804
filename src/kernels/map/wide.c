// The DOUBLE and INT64 kernel of each function. This file is built with -fwrapv.
#include <math.h>
#include <sleef.h>
#include <string.h>

#include "kernels/map/map.h"

#define C(constant) (constant)
#define choose(condition, yes, no) ((condition) ? (yes) : (no))
#define is_nan(x) (isnan((double)(x)) != 0)
#define abs_of(x) _Generic(x, double : fabs, int64_t : integer_abs)(x)
#define pow_of(x, y) _Generic(x, double : sa_math_pow, int64_t : integer_pow)(x, y)
#define exp_of sa_math_exp
#define sqrt_of sqrt
#define SLEEF(name) Sleef_cinz_##name##d1_u10purec

double sa_math_exp(double x)
{
    return SLEEF(exp)(x);
}

double sa_math_log(double x)
{
    return SLEEF(log)(x);
}

double sa_math_pow(double base, double exponent)
{
    return SLEEF(pow)(base, exponent);
}

static int64_t integer_abs(int64_t x)
{
    return x < 0 ? -x : x;
}

// As in PyTorch, a negative power truncates to 0.
static int64_t integer_pow(int64_t base, int64_t exponent)
{
    if (exponent < 0)
        return base == 1 || base == -1 ? (exponent % 2 ? base : 1) : 0;
    int64_t power = 1;
    for (; exponent > 0; exponent /= 2, base *= base)
        power *= exponent % 2 ? base : 1;
    return power;
}

#define DEFINE_KERNEL(name, input_count, type, member, result)                                \
    static void name##_##member(void *out, const void *const *inputs, size_t count,           \
                                const sa_map_scalars *scalars)                                \
    {                                                                                         \
        const type k0 = scalars->member[0], k1 = scalars->member[1], k2 = scalars->member[2]; \
        (void)k0, (void)k1, (void)k2;                                                         \
        for (size_t at = 0; at < count * sizeof k0; at += sizeof k0) {                        \
            type a, b;                                                                        \
            memcpy(&a, (const char *)inputs[0] + at, sizeof a);                               \
            memcpy(&b, (const char *)inputs[(input_count)-1] + at, sizeof b);                 \
            a = (result);                                                                     \
            memcpy((char *)out + at, &a, sizeof a);                                           \
        }                                                                                     \
    }

static double canonical(double x)
{
    return isnan(x) ? NAN : x;
}

#define DEFINE_F64(name, inputs, expression) \
    DEFINE_KERNEL(name, inputs, double, f64, canonical(expression))
#define DEFINE_I64(name, inputs, expression) DEFINE_KERNEL(name, inputs, int64_t, i64, expression)
#define INTEGER_FUNCTIONS(X) SA_MAP_COMPARISONS(X) SA_MAP_ARITHMETIC(X)
#define DOUBLE_FUNCTIONS(X) INTEGER_FUNCTIONS(X) SA_MAP_REAL(X)
DOUBLE_FUNCTIONS(DEFINE_F64)
INTEGER_FUNCTIONS(DEFINE_I64)

#define LIST_F64(name, inputs, expression) [SA_MAP_##name] = name##_f64,
#define LIST_I64(name, inputs, expression) [SA_MAP_##name] = name##_i64,
sa_map_kernel *const sa_map_f64[SA_MAP_COUNT] = {DOUBLE_FUNCTIONS(LIST_F64)};
sa_map_kernel *const sa_map_i64[SA_MAP_COUNT] = {INTEGER_FUNCTIONS(LIST_I64)};
