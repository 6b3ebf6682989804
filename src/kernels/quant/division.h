// Exact division without the divider. The includer defines `floats`, `fmsub` and `fnmadd`.
#pragma once

#include "base/inline.h"

// One correction makes x * (1 / scale) the rounded quotient for every pair of an 11-bit and a
// 24-bit significand; tests/c/test_quant_division.c tries them all. The divider and the multipliers
// can then share the work. An infinite product gives NaN, which is fixed up afterwards.
SA_INLINE floats divide_by_reciprocal(floats x, floats scale, floats reciprocal)
{
    floats quotient = x * reciprocal;
    return fnmadd(fmsub(quotient, scale, x), reciprocal, quotient);
}
