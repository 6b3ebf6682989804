#include "precision/half.h"

#include <math.h>
#include <string.h>

#include "base/arith.h"
#include "kernels/kernels.h"

enum { BLOCK = 1024, SIGN = 0x8000, INFINITE = 0x7C00 };

// The fixed length lets the compiler use vectors.
static bool is_all_finite(const uint16_t halves[BLOCK])
{
    uint16_t carries = 0;
    for (size_t i = 0; i < BLOCK; i++)
        carries |= (uint16_t)((halves[i] & INFINITE) + 0x400);
    return !(carries & SIGN);
}

static uint16_t saturated(uint16_t half)
{
    const int magnitude = half & ~SIGN;
    return magnitude > INFINITE ? 0 : half - (magnitude == INFINITE);
}

static float largest_overflow(const uint8_t *floats, size_t count)
{
    float largest = 0, value;
    for (size_t i = 0; i < count; i++) {
        memcpy(&value, floats + i * sizeof value, sizeof value);
        largest = isfinite(value) && fabsf(value) >= SA_HALF_OVERFLOW ? fmaxf(largest, fabsf(value))
                                                                      : largest;
    }
    return largest;
}

float sa_round_floats(void *out, const void *in, size_t count, bool saturates)
{
    sa_convert_kernel *convert = sa_kernels_get()->map->convert;
    uint16_t halves[BLOCK];
    float largest = 0;
    for (size_t at = 0; at < count; at += BLOCK) {
        const size_t length = sa_min(BLOCK, count - at);
        const uint8_t *from = (const uint8_t *)in + at * sizeof(float);
        convert(ACL_FLOAT16, halves, ACL_FLOAT, from, length);
        memset(halves + length, 0, (BLOCK - length) * sizeof *halves);
        if (!is_all_finite(halves)) {
            largest = fmaxf(largest, largest_overflow(from, length));
            sa_round_halves(halves, halves, length, saturates);
        }
        convert(ACL_FLOAT, (uint8_t *)out + at * sizeof(float), ACL_FLOAT16, halves, length);
    }
    return largest;
}

float sa_round_halves(uint16_t *out, const uint16_t *in, size_t count, bool saturates)
{
    bool overflows = false;
    for (size_t i = 0; i < count; i++) {
        overflows |= (in[i] & ~SIGN) == INFINITE;
        out[i] = saturates ? saturated(in[i]) : in[i];
    }
    return overflows ? SA_HALF_OVERFLOW : 0;
}
