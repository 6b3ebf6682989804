// Every ISA of the map, row, matrix and attention kernels equals scalar at every tail length. The
// Python tests hold the results against NumPy, but for the matrix kernel's order of summation.
#include "base/arith.h"
#include "kernels/kernels.h"
#include "support.h"
#include "tensor/half.h"

#include <math.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST = 70, ROOM = 512, MOST_ROWS = 13, MOST_COLUMNS = 70, LONGEST_ROW = 160 };

static uint64_t seed;
static alignas(64) float results[1 << 14];

static float moderate(void)
{
    return (float)((int)(next_random(&seed) % 20001) - 10000) / 1234;
}

// Exactly as large as asked, so that ASan sees a read beyond it.
static float *random_floats(size_t count, bool any_bits)
{
    float *values = malloc(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = any_bits && next_random(&seed) % 4 == 0
                        ? sa_f32_from_bits((uint32_t)next_random(&seed))
                        : moderate();
    return values;
}

static uint8_t *random_elements(aclDataType type, size_t count)
{
    uint8_t *bytes = malloc(sa_dtype_bytes(type, count));
    if (sa_dtype_in(type, SA_FLOAT_TYPES)) {
        float *values = random_floats(count, false);
        sa_map_scalar.convert(type, bytes, ACL_FLOAT, values, count);
        free(values);
        return bytes;
    }
    for (size_t i = 0; i < sa_dtype_bytes(type, count); i++)
        bytes[i] = (uint8_t)next_random(&seed);
    return bytes;
}

// `run` fills the first `used` of the results.
static void assert_isas_agree(void (*run)(const sa_kernels *, size_t), size_t last_case,
                              size_t used)
{
    static float wanted[SA_COUNT(results)];
    for (size_t number = 1; number <= last_case; number++) {
        for (sa_isa isa = SA_ISA_SCALAR; isa < SA_ISA_COUNT; isa++) {
            if (!sa_isa_supported(isa))
                continue;
            seed = number;
            memset(results, 0xA5, used * sizeof(float));
            run(sa_kernels_for(isa), number);
            if (isa == SA_ISA_SCALAR)
                memcpy(wanted, results, used * sizeof(float));
            else if (memcmp((void *)results, (void *)wanted, used * sizeof(float)) != 0)
                fail_msg("ISA %d differs in case %zu", isa, number);
        }
    }
}

static void run_maps(const sa_kernels *kernels, size_t count)
{
    float *a = random_floats(count, true), *b = random_floats(count, true), *out = results;
    const sa_map_scalars scalars = {.f32 = {moderate(), moderate(), moderate()}};
    for (size_t function = 0; function < SA_MAP_COUNT; function++, out += LONGEST + 1)
        kernels->map->f32[function](out, (const void *[]){a, b}, count, &scalars);
    EACH_TYPE (type, ACL_FLOAT16, ACL_BF16, ACL_INT8, ACL_UINT8, ACL_INT32, ACL_BOOL) {
        kernels->map->convert(type, out += LONGEST + 1, ACL_FLOAT, a, count);
        kernels->map->convert(ACL_FLOAT, out += LONGEST + 1, type, b, count);
    }
    free(a);
    free(b);
}

static void run_rows(const sa_kernels *all, size_t number)
{
    const sa_reduce_kernels *kernels = all->reduce;
    const size_t count = number < LONGEST ? number : 2100;
    float *x = random_floats(count, false), *y = random_floats(count, false), buffer[2 * LONGEST];
    const float most = kernels->maximum(x, count);
    const double sums[] = {kernels->sum(x, count), kernels->sum_of_squares(x, count, 0.5F), most,
                           kernels->exp_and_sum(results + 8, x, count, most)};
    memcpy(results, sums, sizeof sums);
    kernels->normalise(results + 2200, x, count, 0.25F, 3, y, number % 2 ? x : NULL);
    if (count % 4 == 0 && count < LONGEST)
        kernels->rotate(results + 2300, x, y, x, count, number / 4 % 4, buffer);
    free(x);
    free(y);
}

static float weight_at(const sa_weights *w, size_t row, size_t k, size_t length)
{
    const uint8_t *at = w->transposed
                            ? w->data + k * w->stride + sa_dtype_bytes(w->type, row)
                            : w->data + row * w->stride +
                                  (w->type == ACL_INT4 ? k / 2 : sa_dtype_bytes(w->type, k));
    float value;
    if (w->type == ACL_INT4)
        value = (float)(((*at >> k % 2 * 4 & 15) ^ 8) - 8);
    else if (w->type == ACL_FLOAT)
        memcpy(&value, at, sizeof value);
    else
        sa_map_scalar.convert(ACL_FLOAT, &value, w->type, at, 1);
    const size_t step = row * sa_matmul_steps(length) + k / SA_MATMUL_STEP;
    return w->scales ? (value + (w->offsets ? w->offsets[step] : 0)) * w->scales[step] : value;
}

static float specified_product(const float *x, const sa_weights *weights, size_t row, size_t length)
{
    float sums[16] = {0};
    for (size_t k = 0; k < length; k++)
        sums[k % 16] = fmaf(x[k], weight_at(weights, row, k, length), sums[k % 16]);
    for (size_t apart = 8; apart > 0; apart /= 2)
        for (size_t i = 0; i < apart; i++)
            sums[i] += sums[i + apart];
    return sums[0];
}

static void run_product(const sa_kernels *kernels, size_t number)
{
    static const aclDataType types[] = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_INT8, ACL_INT4};
    static const size_t lengths[] = {2, 30, 32, 64, 96, 134, LONGEST_ROW};
    static alignas(64) float packed[MOST_ROWS * (LONGEST_ROW + 16)],
        buffer[(LONGEST_ROW + 16 + 5 * MOST_ROWS) * SA_MATMUL_WIDEST_TILE];
    const aclDataType type = types[number % 5];
    const size_t length = lengths[number % 7],
                 rows = 1 + next_random(&seed) % (number % 2 ? 4 : MOST_ROWS);
    const size_t count = 1 + next_random(&seed) % (number % 3 ? 9 : MOST_COLUMNS),
                 steps = count * sa_matmul_steps(length);
    const bool is_float = sa_dtype_in(type, SA_FLOAT_TYPES), rare = next_random(&seed) % 4 == 0;
    float *x = random_floats(rows * length, false), *scales = random_floats(2 * steps, false);
    uint8_t *data = random_elements(type, count * length);
    const bool scaled = type == ACL_INT4 || (type == ACL_INT8 && number % 4 > 0);
    const sa_weights weights = {type,
                                data,
                                sa_dtype_bytes(type, is_float && rare ? count : length),
                                count,
                                scaled ? scales : NULL,
                                scaled && rare ? scales + steps : NULL,
                                data,
                                is_float && rare};
    const sa_packed_rows operand = {
        packed, rows, length, !rare && sa_matmul_can_be_direct(rows, length), number % 11 == 0};
    for (size_t i = 0; i < rows; i++)
        kernels->matmul->pack(&operand, i, x + i * length);
    kernels->matmul->multiply(results, MOST_COLUMNS + 2, &operand, &weights, buffer);
    for (size_t i = 0; !operand.one_chain && i < rows * count; i++)
        assert_true(results[i / count * (MOST_COLUMNS + 2) + i % count] ==
                    specified_product(x + i / count * length, &weights, i % count, length));
    free(x);
    free(scales);
    free(data);
}

static void run_attention(const sa_kernels *all, size_t count)
{
    const sa_attention_kernels *kernels = all->attention;
    const size_t rows = 1 + count % MOST_ROWS, length = 16 * (1 + count % 9), keys = 1 + count % 5;
    float *weights = random_floats(ROOM, false), *bias = random_floats(ROOM, false), *out = results;
    for (size_t i = 0; i < count; i += 1 + next_random(&seed) % 3)
        bias[i] = -INFINITY;
    const sa_unmasked seen = kernels->find_unmasked(bias, count);
    memcpy(out, &seen, sizeof seen);
    kernels->adjust(weights, count, 2, weights + 100, weights + 200, bias);
    memcpy(out += 4, weights, count * sizeof(float));
    kernels->weigh(bias, weights + 100, weights + 200, count);
    memcpy(out += LONGEST, bias, count * sizeof(float));
    out += LONGEST;
    *out = kernels->quantise_row((int8_t *)(out + 1), weights + 100, count);
    out += LONGEST;
    EACH_TYPE (type, ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_INT8, ACL_FLOAT8_E4M3FN, ACL_FLOAT8_E5M2,
               ACL_HIFLOAT8) {
        uint8_t *data = random_elements(type, keys * length);
        const sa_weights values = {type, data, sa_dtype_bytes(type, length), keys,
                                   .prefetch = data};
        if (sa_dtype_in(type, SA_FLOAT8_TYPES)) {
            uint16_t decoded[5 * LONGEST_ROW];
            kernels->decode(decoded, &values, length - count % 2);
            sa_map_scalar.convert(ACL_FLOAT, out, sa_decoded_type(type), decoded,
                                  keys * (length - count % 2));
        } else {
            kernels->accumulate(out, weights + 100, keys, rows, &values, length);
        }
        out += MOST_ROWS * LONGEST_ROW;
        free(data);
    }
    free(weights);
    free(bias);
}

static void maps_agree(void **state)
{
    (void)state;
    assert_isas_agree(run_maps, LONGEST, (SA_MAP_COUNT + 14) * (LONGEST + 1));
}

static void rows_agree(void **state)
{
    (void)state;
    assert_isas_agree(run_rows, LONGEST, 4400);
}

static void products_agree_and_sum_in_the_specified_order(void **state)
{
    (void)state;
    assert_isas_agree(run_product, 210, MOST_ROWS * (MOST_COLUMNS + 2));
}

static void attention_agrees(void **state)
{
    (void)state;
    assert_isas_agree(run_attention, LONGEST, SA_COUNT(results));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_agree), cmocka_unit_test(rows_agree),
        cmocka_unit_test(products_agree_and_sum_in_the_specified_order),
        cmocka_unit_test(attention_agrees)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
