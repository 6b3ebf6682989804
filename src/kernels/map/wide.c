// The DOUBLE and INT64 kernel of each function. This file is built with -fwrapv.
#include <math.h>
#include <string.h>

#include "kernels/map/map.h"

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
SA_MAP_FUNCTIONS(DEFINE_F64)
SA_MAP_FUNCTIONS(DEFINE_I64)

#define LIST_F64(name, inputs, expression) [SA_MAP_##name] = name##_f64,
#define LIST_I64(name, inputs, expression) [SA_MAP_##name] = name##_i64,
sa_map_kernel *const sa_map_f64[SA_MAP_COUNT] = {SA_MAP_FUNCTIONS(LIST_F64)};
sa_map_kernel *const sa_map_i64[SA_MAP_COUNT] = {SA_MAP_FUNCTIONS(LIST_I64)};
