// The scalar kernel, which defines every result.
#include "kernels/quant/quant.h"

#include <math.h>

#include "tensor/float8.h"
#include "tensor/hifloat8.h"

static float load(aclDataType number, const uint8_t *row, size_t i)
{
    uint32_t word;
    uint16_t half;
    switch (number) {
    case ACL_FLOAT:
    case ACL_INT32:
        memcpy(&word, row + 4 * i, sizeof word);
        return number == ACL_FLOAT ? sa_f32_from_bits(word) : (float)(int32_t)word;
    case ACL_FLOAT16:
    case ACL_BF16:
        memcpy(&half, row + 2 * i, sizeof half);
        return number == ACL_FLOAT16 ? sa_f16_to_f32(half) : sa_bf16_to_f32(half);
    case ACL_INT8:
        return (float)(int8_t)row[i];
    case ACL_UINT8:
        return (float)row[i];
    case ACL_INT4:
        return (float)(((row[i / 2] >> (i % 2 * 4) & 15) ^ 8) - 8);
    case ACL_FLOAT8_E4M3FN:
        return sa_e4m3_to_f32(row[i]);
    case ACL_FLOAT8_E5M2:
        return sa_e5m2_to_f32(row[i]);
    default:
        return sa_hif8_to_f32(row[i]);
    }
}

// FLOAT16 and BF16 keep the sign of a NaN, which processors choose differently. This is x86's
// choice: the first operand that is a NaN, or else a negative one.
static float choose_nan(float result, float left, float right)
{
    if (!isnan(result))
        return result;
    return isnan(left) ? left : isnan(right) ? right : sa_f32_from_bits(0xFFC00000);
}

static float add(float left, float right)
{
    return choose_nan(left + right, left, right);
}

static float multiply(float left, float right)
{
    return choose_nan(left * right, left, right);
}

static float apply(sa_formula formula, float x, float scale, float offset)
{
    switch (formula) {
    case SA_DIVIDE_ADD:
        return add(choose_nan(x / scale, x, scale), offset);
    case SA_SCALE_ADD:
        return add(multiply(x, scale), offset);
    case SA_SCALE_TWICE_ADD:
        return add(multiply(multiply(x, scale), scale), offset);
    case SA_ADD_SCALE:
        return multiply(add(x, offset), scale);
    default:
        return multiply(multiply(add(x, offset), scale), scale);
    }
}

static int32_t to_integer(float value, sa_round_mode rounding, int32_t least, int32_t most)
{
    if (isnan(value))
        return 0;
    if (value <= (float)least)
        return least;
    if (value >= (float)most)
        return most;
    if (rounding == SA_NEAREST)
        return (int32_t)rintf(value);
    return (int32_t)(rounding == SA_FLOOR  ? floorf(value)
                     : rounding == SA_CEIL ? ceilf(value)
                                           : value);
}

static uint32_t encode(float value, aclDataType number, sa_round_mode rounding)
{
    switch (number) {
    case ACL_FLOAT:
        return sa_f32_to_bits(value);
    case ACL_FLOAT16:
        return sa_f32_to_f16(value);
    case ACL_BF16:
        return sa_f32_to_bf16(value);
    case ACL_INT32:
        return (uint32_t)to_integer(value, rounding, INT32_MIN, INT32_MAX);
    case ACL_INT8:
        return (uint8_t)to_integer(value, rounding, INT8_MIN, INT8_MAX);
    case ACL_UINT8:
        return (uint8_t)to_integer(value, rounding, 0, UINT8_MAX);
    case ACL_INT4:
        return (uint32_t)to_integer(value, rounding, -8, 7) & 15;
    case ACL_FLOAT8_E4M3FN:
        return sa_f32_to_float8(value, SA_FLOAT8_E4M3);
    case ACL_FLOAT8_E5M2:
        return sa_f32_to_float8(value, SA_FLOAT8_E5M2);
    default:
        return sa_f32_to_hif8(value, rounding == SA_HYBRID);
    }
}

static void store(aclDataType number, uint8_t *row, size_t i, uint32_t code)
{
    uint16_t half = (uint16_t)code;
    if (number == ACL_INT4)
        row[i / 2] = (uint8_t)(i % 2 ? row[i / 2] | code << 4 : code);
    else if (sa_dtype_bytes(number, 1) == 4)
        memcpy(row + 4 * i, &code, sizeof code);
    else if (sa_dtype_bytes(number, 1) == 2)
        memcpy(row + 2 * i, &half, sizeof half);
    else
        row[i] = (uint8_t)code;
}

void sa_quant_elements(const sa_quant_params *params, const sa_channel_params *channels,
                       uint8_t *dst, const uint8_t *src, size_t first, size_t count)
{
    const sa_quant_params how = *params;
    for (size_t i = first; i < first + count; i++) {
        float value = load(how.from, src, i);
        if (how.formula != SA_UNCHANGED)
            value = apply(how.formula, value, channels->scale[i], channels->offset[i]);
        store(how.to, dst, i, encode(value, how.to, how.rounding));
    }
}

static void convert_rows(const sa_quant_params *params, const sa_channel_params *channels,
                         const sa_rows *rows)
{
    for (size_t row = 0; row < rows->count; row++)
        sa_quant_elements(params, channels, rows->dst + row * rows->dst_step,
                          rows->src + row * rows->src_step, 0, rows->width);
}

static sa_quant_kernel *choose(const sa_quant_params *params)
{
    (void)params;
    return convert_rows;
}

static void prepare(sa_channel_params *channels, sa_formula formula, size_t width)
{
    (void)formula;
    (void)width;
    channels->fast_path = false;
}

const sa_quant_kernels sa_quant_scalar = {choose, prepare};
