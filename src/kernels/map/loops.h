// The FLOAT kernel of each function. An ISA's file includes this, and defines its table as
// MAP_KERNELS.
#pragma once

#include "kernels/map/convert_loops.h"
#include "kernels/map/map.h"
#include "kernels/simd/elementary.h"

#define C(constant) splat((float)(constant))
#define choose blend
#define pow_of SLEEF(pow)

static inline floats abs_of(floats x)
{
    return (floats)((words)x & 0x7FFFFFFF);
}

#define DEFINE_F32(name, input_count, expression)                                            \
    SA_INLINE floats name##_of(floats a, floats b, floats k0, floats k1, floats k2)          \
    {                                                                                        \
        (void)b, (void)k0, (void)k1, (void)k2;                                               \
        return canonical(expression);                                                        \
    }                                                                                        \
    static void name##_f32(void *out, const void *const *inputs, size_t count,               \
                           const sa_map_scalars *scalars)                                    \
    {                                                                                        \
        map_floats(name##_of, out, inputs[0], inputs[(input_count)-1], count, scalars->f32); \
    }

SA_INLINE void map_floats(floats (*function)(floats, floats, floats, floats, floats), uint8_t *out,
                          const uint8_t *a, const uint8_t *b, size_t count, const float *scalars)
{
    const floats k0 = splat(scalars[0]), k1 = splat(scalars[1]), k2 = splat(scalars[2]);
    const size_t rest = count % LANES, end = (count - rest) * sizeof(float);
#pragma GCC unroll 2
    for (size_t at = 0; at < end; at += sizeof(floats))
        store(out + at, function(load(a + at), load(b + at), k0, k1, k2));
    if (rest > 0)
        store_part(out + end,
                   function(load_part(a + end, rest), load_part(b + end, rest), k0, k1, k2), rest);
}

SA_MAP_FUNCTIONS(DEFINE_F32)

#define LIST_F32(name, input_count, expression) name##_f32,
#define MAP_KERNELS                    \
    {                                  \
        convert,                       \
        {                              \
            SA_MAP_FUNCTIONS(LIST_F32) \
        }                              \
    }
