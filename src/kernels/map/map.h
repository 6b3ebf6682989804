// Element-wise kernels and type conversions, on contiguous elements of any alignment. The output
// may be an input, but may not overlap one otherwise.
#pragma once

#include "kernels/map/expressions.h"
#include "tensor/iterator.h"

#define SA_MAP_ENUMERATOR(name, inputs, expression) SA_MAP_##name,
typedef enum sa_map_function { SA_MAP_FUNCTIONS(SA_MAP_ENUMERATOR) SA_MAP_COUNT } sa_map_function;

enum { SA_MAP_MAX_INPUTS = 2, SA_MAP_MAX_SCALARS = 3 };

// In the type that is computed in.
typedef union sa_map_scalars {
    float f32[SA_MAP_MAX_SCALARS];
    double f64[SA_MAP_MAX_SCALARS];
    int64_t i64[SA_MAP_MAX_SCALARS];
} sa_map_scalars;

typedef void sa_map_kernel(void *out, const void *const *inputs, size_t count,
                           const sa_map_scalars *scalars);

typedef struct sa_map_kernels {
    // Floats round to even, and a NaN becomes the canonical one. Floats to integers truncate and
    // saturate, and a NaN gives 0. Integers wrap.
    sa_convert_kernel *convert;
    sa_map_kernel *f32[SA_MAP_COUNT];
} sa_map_kernels;

extern const sa_map_kernels sa_map_scalar, sa_map_avx2, sa_map_avx512, sa_map_neon;
// These serve every ISA. A function that lacks the type has NULL.
extern sa_map_kernel *const sa_map_f64[SA_MAP_COUNT], *const sa_map_i64[SA_MAP_COUNT];

static inline bool sa_map_is_comparison(sa_map_function function)
{
    return function < SA_MAP_ABS;
}

// Unlike the C library's, these give the same bits on every CPU.
double sa_math_exp(double x);
double sa_math_log(double x);
double sa_math_pow(double base, double exponent);
