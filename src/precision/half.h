// Rounding tensors to fp16.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SA_HALF_LARGEST 65504.0F
#define SA_HALF_OVERFLOW 65520.0F // From here on a value rounds to infinity.
#define SA_HALF_LEAST_NORMAL 0x1p-14F

// Rounds to nearest even, and keeps subnormals. Saturating also turns NaN into 0. Returns the
// largest finite magnitude that has overflowed, or 0. The floats need no alignment.
float sa_round_floats(void *out, const void *in, size_t count, bool saturates);
// The same for values that are fp16 already, where an infinity counts as SA_HALF_OVERFLOW.
float sa_round_halves(uint16_t *out, const uint16_t *in, size_t count, bool saturates);
