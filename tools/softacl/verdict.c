#include "verdict.h"

#include <math.h>

#include "console.h"

long double cli_element(aclDataType type, const uint8_t *data, size_t index)
{
#define ELEMENT(type) (((const type *)(const void *)data)[index])
    // clang-format off
    switch (type) {
    case ACL_FLOAT: return ELEMENT(float);
    case ACL_DOUBLE: return ELEMENT(double);
    case ACL_FLOAT16: return sa_f16_to_f32(ELEMENT(uint16_t));
    case ACL_BF16: return sa_bf16_to_f32(ELEMENT(uint16_t));
    case ACL_INT8: return ELEMENT(int8_t);
    case ACL_INT16: return ELEMENT(int16_t);
    case ACL_INT32: return ELEMENT(int32_t);
    case ACL_INT64: return ELEMENT(int64_t);
    case ACL_UINT16: return ELEMENT(uint16_t);
    case ACL_UINT32: return ELEMENT(uint32_t);
    case ACL_UINT64: return ELEMENT(uint64_t);
    default: return ELEMENT(uint8_t);
    }
    // clang-format on
#undef ELEMENT
}

bool cli_same_shape(const int64_t *a, size_t a_rank, const int64_t *b, size_t b_rank)
{
    for (size_t i = 0, k = 0;; i++, k++) {
        while (i < a_rank && a[i] == 1)
            i++;
        while (k < b_rank && b[k] == 1)
            k++;
        if (i == a_rank || k == b_rank)
            return i == a_rank && k == b_rank;
        if (a[i] != b[k])
            return false;
    }
}

// Unless `channel_step` is 0, `b` is read with three channels, that far apart, in reverse order.
static cli_difference measure(cli_values a, cli_values b, size_t count, size_t channel_step)
{
    cli_difference found = {0};
    long double product = 0, a_squares = 0, b_squares = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t other =
            channel_step ? i + 2 * channel_step - i / channel_step % 3 * 2 * channel_step : i;
        const long double x = cli_element(a.type, a.data, i),
                          y = cli_element(b.type, b.data, other);
        if ((isnan(x) && isnan(y)) || (isinf(x) && x == y))
            continue;
        found.not_finite |= !isfinite(x - y);
        found.largest_error =
            isnan(x - y) ? INFINITY : fmax(found.largest_error, (double)fabsl(x - y));
        product += x * y;
        a_squares += x * x;
        b_squares += y * y;
    }
    found.cosine = found.largest_error == 0 ? 1
                   : a_squares == 0 || b_squares == 0
                       ? 0
                       : (double)(product / sqrtl(a_squares) / sqrtl(b_squares));
    return found;
}

cli_difference cli_measure(cli_values a, cli_values b, const int64_t *dims, size_t rank)
{
    size_t count = 1;
    for (size_t i = 0; i < rank; i++)
        count *= (size_t)dims[i];
    cli_difference found = measure(a, b, count, 0);
    const size_t step = rank < 3              ? 0
                        : dims[rank - 3] == 3 ? (size_t)(dims[rank - 2] * dims[rank - 1])
                                              : dims[rank - 1] == 3;
    found.channels_seem_reversed =
        step && found.cosine < 1 && 1 - measure(a, b, count, step).cosine < (1 - found.cosine) / 10;
    return found;
}

aclError cli_get_limits(const cli_call *call, cli_limits *out_limits)
{
    *out_limits = (cli_limits){INFINITY, -INFINITY};
    SA_TRY(cli_get_numbers(call, CLI_TOLERANCE, 1, &out_limits->tolerance));
    SA_TRY(cli_get_numbers(call, CLI_COSINE, 1, &out_limits->cosine));
    if (out_limits->tolerance < 0)
        return CLI_MISUSE("--tolerance is %g; it must not be negative", out_limits->tolerance);
    if (cli_value(call, CLI_COSINE) && fabs(out_limits->cosine) > 1)
        return CLI_MISUSE("--cosine is %g; it must be from -1 to 1, such as 0.999",
                          out_limits->cosine);
    return ACL_SUCCESS;
}

bool cli_passes(const cli_limits *limits, const cli_difference *difference, const char *subject)
{
    const char *hint = difference->channels_seem_reversed
                           ? ". The channel order seems reversed, as between RGB and BGR"
                           : "";
    if (difference->not_finite)
        cli_note("%s and the expected one differ in a NaN or an infinity", subject);
    else if (difference->largest_error > limits->tolerance)
        cli_note("%s is off by %g; --tolerance is %g%s", subject, difference->largest_error,
                 limits->tolerance, hint);
    else if (difference->cosine < limits->cosine)
        cli_note("%s has the cosine %.9g; --cosine is %.9g%s", subject, difference->cosine,
                 limits->cosine, hint);
    else
        return true;
    return false;
}
