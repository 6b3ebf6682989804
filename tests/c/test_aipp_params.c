// The aclmdlAIPP object and the parameter block, with no model.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "aipp/dynamic.h"
#include "base/fpenv.h"
#include "support.h"

enum {
    BATCH = 2,
    BLOCK_SIZE = 64 + 96 * BATCH,
    SECOND = 64 + 96,
    INVALID = ACL_ERROR_INVALID_PARAM
};

typedef struct block {
    uint8_t bytes[BLOCK_SIZE];
} block;

static block block_of(const aclmdlAIPP *params)
{
    sa_aipp_settings settings;
    block result;
    memset(&result, 0xA5, sizeof result);
    assert_ok(sa_aipp_params_get(params, &settings));
    sa_aipp_block_write(&settings, result.bytes);
    sa_aipp_settings_free(&settings);
    return result;
}

static void put(block *b, size_t offset, size_t size, int32_t value)
{
    memcpy(b->bytes + offset, &value, size);
}

static void put_all(block *b, size_t offset, size_t size, size_t count, const int32_t *values)
{
    for (size_t i = 0; i < count; i++)
        put(b, offset + i * size, size, values[i]);
}

// Image 0 is only cropped, and image 1 has every stage. Both come out as 37x23.
static aclmdlAIPP *full_params(void)
{
    aclmdlAIPP *p = aclmdlCreateAIPP(BATCH);
    assert_ok(aclmdlSetAIPPInputFormat(p, ACL_RGB888_U8));
    assert_ok(aclmdlSetAIPPSrcImageSize(p, 300, 200));
    assert_ok(aclmdlSetAIPPRbuvSwapSwitch(p, 1));
    assert_ok(aclmdlSetAIPPCscParams(p, 1, -32677, 2, 3, 4, -5, 6, 7, 8, 32676, 10, 11, 255, 13, 14,
                                     200));
    assert_ok(aclmdlSetAIPPCropParams(p, 1, 0, 0, 37, 23, 0));
    assert_ok(aclmdlSetAIPPCropParams(p, 1, 3, 5, 270, 50, 1));
    assert_ok(aclmdlSetAIPPScfParams(p, 1, 270, 50, 30, 20, 1));
    assert_ok(aclmdlSetAIPPPaddingParams(p, 1, 1, 2, 3, 4, 1));
    assert_ok(aclmdlSetAIPPDtcPixelMean(p, 21, 22, 23, 255, 1));
    assert_ok(aclmdlSetAIPPDtcPixelMin(p, 0.5F, 1, 2, 255, 1));
    assert_ok(aclmdlSetAIPPPixelVarReci(p, 1 / 255.0F, -2, 65504, -65504, 1));
    return p;
}

static block full_block(void)
{
    block b = {{5, 1, 1, 0, BATCH}};
    put_all(&b, 8, 4, 2, (int32_t[]){300, 200});
    put_all(&b, 16, 2, 9, (int32_t[]){-32677, 2, 3, 4, -5, 6, 7, 8, 32676});
    put_all(&b, 40, 1, 6, (int32_t[]){10, 11, 255, 13, 14, 200});
    put(&b, 64, 1, 1);
    put_all(&b, 64 + 16, 4, 2, (int32_t[]){37, 23});
    put_all(&b, 64 + 72, 2, 4, (int32_t[]){0x3C00, 0x3C00, 0x3C00, 0x3C00});
    put(&b, SECOND, 3, 0x010101);
    put_all(&b, SECOND + 8, 4, 12, (int32_t[]){3, 5, 270, 50, 270, 50, 30, 20, 1, 2, 3, 4});
    put_all(&b, SECOND + 56, 2, 12,
            (int32_t[]){21, 22, 23, 255, 0x3800, 0x3C00, 0x4000, 0x5BF8, 0x1C04, 0xC000, 0x7BFF,
                        0xFBFF});
    return b;
}

static void assert_block(const aclmdlAIPP *params, block want)
{
    block got = block_of(params);
    assert_memory_equal(got.bytes, want.bytes, BLOCK_SIZE);
}

static void a_fresh_object_is_zero_but_for_var_reci(void **state)
{
    (void)state;
    aclmdlAIPP *p = aclmdlCreateAIPP(BATCH);
    block want = {{[4] = BATCH}};
    for (size_t i = 0; i < 8; i++)
        put(&want, 64 + 96 * (i / 4) + 72 + 2 * (i % 4), 2, 0x3C00);
    assert_block(p, want);
    assert_ok(aclmdlDestroyAIPP(p));
}

static void the_block_has_the_documented_layout(void **state)
{
    (void)state;
    aclmdlAIPP *p = full_params();
    assert_block(p, full_block());
    static const uint8_t codes[] = {1, 2, 5, 10, 3, 4, 6, 7, 8, 9, 11, 12, 13, 16};
    for (int format = 1; format <= 14; format++) {
        assert_ok(aclmdlSetAIPPInputFormat(p, (aclAippInputFormat)format));
        assert_int_equal(block_of(p).bytes[0], codes[format - 1]);
    }
    assert_ok(aclmdlSetAIPPAxSwapSwitch(p, 1));
    assert_int_equal(block_of(p).bytes[3], 1);
    assert_ok(aclmdlDestroyAIPP(p));
}

static void a_switch_at_zero_stores_only_itself(void **state)
{
    (void)state;
    aclmdlAIPP *p = full_params();
    assert_ok(aclmdlSetAIPPCscParams(p, 0, 32767, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0));
    assert_ok(aclmdlSetAIPPCropParams(p, 0, -1, -1, 0, 0, 1));
    assert_ok(aclmdlSetAIPPScfParams(p, 0, 0, 0, 0, 0, 1));
    assert_ok(aclmdlSetAIPPPaddingParams(p, 0, 99, 99, 99, 99, 1));
    block want = full_block();
    put(&want, 1, 1, 0);
    put(&want, SECOND, 3, 0);
    assert_block(p, want);
    assert_ok(aclmdlDestroyAIPP(p));
}

static void creation_and_sizes(void **state)
{
    (void)state;
    size_t size = 0;
    assert_null(aclmdlCreateAIPP(0));
    assert_message("batchSize is 0");
    assert_null(aclmdlCreateAIPP(65537));
    assert_message("from 1 to 65536");
    assert_ok(aclmdlGetAippDataSize(300, &size));
    assert_fails(aclmdlGetAippDataSize(0, &size), INVALID, "batchSize is 0");
    assert_fails(aclmdlGetAippDataSize(SIZE_MAX / 96, &size), INVALID, "fit in a size_t");
    assert_fails(aclmdlGetAippDataSize(1, NULL), INVALID, "size must not be NULL");
    assert_int_equal(size, 28864);

    assert_ok(aclmdlDestroyAIPP(aclmdlCreateAIPP(65536)));
    aclmdlAIPP *p = aclmdlCreateAIPP(1);
    assert_ok(aclmdlDestroyAIPP(p));
    assert_fails(aclmdlDestroyAIPP(p), INVALID, "aippParmsSet");
    assert_fails(aclmdlDestroyAIPP(NULL), INVALID, "aippParmsSet");
    assert_fails(aclmdlSetAIPPAxSwapSwitch(p, 1), INVALID, "aippParmsSet");
    assert_fails(aclmdlSetAIPPDtcPixelMin(NULL, 0, 0, 0, 0, 0), INVALID, "aippParmsSet");
}

static void bad_switches_and_indices_change_nothing(void **state)
{
    (void)state;
    aclmdlAIPP *p = full_params();
    assert_fails(aclmdlSetAIPPRbuvSwapSwitch(p, 2), INVALID,
                 "rbuvSwapSwitch is 2; it must be 0 or 1");
    assert_fails(aclmdlSetAIPPAxSwapSwitch(p, -1), INVALID, "axSwapSwitch is -1");
    assert_fails(aclmdlSetAIPPCscParams(p, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), INVALID,
                 "cscSwitch is 2");
    assert_fails(aclmdlSetAIPPCropParams(p, 2, 0, 0, 1, 1, 0), INVALID, "cropSwitch is 2");
    assert_fails(aclmdlSetAIPPScfParams(p, 2, 16, 16, 16, 16, 0), INVALID, "scfSwitch is 2");
    assert_fails(aclmdlSetAIPPPaddingParams(p, 2, 0, 0, 0, 0, 0), INVALID, "paddingSwitch is 2");
    assert_fails(aclmdlSetAIPPCropParams(p, 0, 0, 0, 0, 0, 2), INVALID, "batchIndex is 2");
    assert_fails(aclmdlSetAIPPPixelVarReci(p, 1, 1, 1, 1, UINT64_MAX), INVALID,
                 "batchSize, which is 2");
    assert_fails(aclmdlSetAIPPInputFormat(p, (aclAippInputFormat)0), INVALID, "inputFormat is 0");
    assert_fails(aclmdlSetAIPPInputFormat(p, (aclAippInputFormat)15), INVALID, "from 1 to 14");
    assert_fails(aclmdlSetAIPPInputFormat(p, ACL_AIPP_RESERVED), INVALID, "inputFormat is 65535");
    assert_fails(aclmdlSetAIPPDtcPixelMin(p, 0, 0, NAN, 0, 1), INVALID, "dtcPixelMinChn2 is nan");
    assert_fails(aclmdlSetAIPPDtcPixelMin(p, 255.001F, 0, 0, 0, 1), INVALID, "Chn0 is 255.001");
    assert_fails(aclmdlSetAIPPPixelVarReci(p, 1, NAN, 1, 1, 1), INVALID, "VarReciChn1 is nan");
    assert_fails(aclmdlSetAIPPPixelVarReci(p, 1, 1, 1, INFINITY, 1), INVALID, "Chn3 is inf");
    assert_block(p, full_block());
    assert_ok(aclmdlDestroyAIPP(p));
}

enum { SOURCE, CSC, CROP, RESIZE, PADDING, MEAN, MINIMUM, VAR_RECI };

static aclError call_setter(int setter, aclmdlAIPP *p, const int *v)
{
    switch (setter) {
    case SOURCE:
        return aclmdlSetAIPPSrcImageSize(p, v[0], v[1]);
    case CSC:
        return aclmdlSetAIPPCscParams(p, 1, v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], 0,
                                      0, 0, 0, 0, 0);
    case CROP:
        return aclmdlSetAIPPCropParams(p, 1, v[0], v[1], v[2], v[3], 1);
    case RESIZE:
        return aclmdlSetAIPPScfParams(p, 1, v[0], v[1], v[2], v[3], 1);
    case PADDING:
        return aclmdlSetAIPPPaddingParams(p, 1, v[0], v[1], v[2], v[3], 1);
    case MEAN:
        return aclmdlSetAIPPDtcPixelMean(p, v[0], v[1], v[2], v[3], 1);
    case MINIMUM:
        return aclmdlSetAIPPDtcPixelMin(p, v[0], v[1], v[2], v[3], 1);
    default:
        return aclmdlSetAIPPPixelVarReci(p, v[0], v[1], v[2], v[3], 1);
    }
}

static void every_argument_has_its_range(void **state)
{
    (void)state;
    // clang-format off
    static const struct { int setter, position; const char *name; int low, high; } ranges[] = {
        {SOURCE, 0, "srcImageSizeW", 2, 4096},  {SOURCE, 1, "srcImageSizeH", 1, 4096},
        {CSC, 0, "cscMatrixR0C0", -32677, 32676}, {CSC, 5, "cscMatrixR1C2", -32677, 32676},
        {CSC, 8, "cscMatrixR2C2", -32677, 32676},
        {CROP, 0, "cropStartPosW", 0, 4095},    {CROP, 1, "cropStartPosH", 0, 4095},
        {CROP, 2, "cropSizeW", 1, 4096},        {CROP, 3, "cropSizeH", 1, 4096},
        {RESIZE, 0, "scfInputSizeW", 16, 4096}, {RESIZE, 1, "scfInputSizeH", 16, 4096},
        {RESIZE, 2, "scfOutputSizeW", 16, 1920}, {RESIZE, 3, "scfOutputSizeH", 16, 4096},
        {PADDING, 0, "paddingSizeTop", 0, 32},  {PADDING, 1, "paddingSizeBottom", 0, 32},
        {PADDING, 2, "paddingSizeLeft", 0, 32}, {PADDING, 3, "paddingSizeRight", 0, 32},
        {MEAN, 0, "dtcPixelMeanChn0", 0, 255},  {MEAN, 3, "dtcPixelMeanChn3", 0, 255},
        {MINIMUM, 0, "dtcPixelMinChn0", 0, 255}, {MINIMUM, 3, "dtcPixelMinChn3", 0, 255},
        {VAR_RECI, 0, "dtcPixelVarReciChn0", -65504, 65504},
        {VAR_RECI, 3, "dtcPixelVarReciChn3", -65504, 65504},
    };
    // clang-format on
    for (size_t i = 0; i < SA_COUNT(ranges); i++) {
        aclmdlAIPP *p = full_params();
        const int tries[] = {ranges[i].low - 1, ranges[i].high + 1, ranges[i].low, ranges[i].high};
        for (int t = 0; t < 4; t++) {
            int values[] = {17, 17, 17, 17, 17, 17, 17, 17, 17};
            values[ranges[i].position] = tries[t];
            if (t >= 2) {
                assert_ok(call_setter(ranges[i].setter, p, values));
                continue;
            }
            char message[128];
            snprintf(message, sizeof message, "%s is %d; it must be from %d to %d", ranges[i].name,
                     tries[t], ranges[i].low, ranges[i].high);
            assert_fails(call_setter(ranges[i].setter, p, values), INVALID, message);
            assert_block(p, full_block());
        }
        assert_ok(aclmdlDestroyAIPP(p));
    }
}

static aclError read_back(const block *b, size_t size, size_t count, sa_aipp_xy *out_size)
{
    sa_aipp_settings settings;
    aclError status =
        sa_aipp_block_read(b->bytes, size, count, 300 * 200 * 3 * BATCH, &settings, out_size);
    sa_aipp_settings_free(&settings);
    return status;
}

static void the_reader_trusts_nothing(void **state)
{
    (void)state;
    static const struct {
        size_t offset, size;
        int32_t value;
        const char *message;
    } faults[] = {
        {0, 1, 0, "call aclmdlSetInputAIPP"},
        {0, 1, 14, "format code is 14"},
        {0, 1, 3, "NC1HWC0DI_FP16, which is not supported"},
        {0, 1, 10, "cscSwitch is on"},
        {0, 1, 1, "image 1: cropStartPosW is 3; it must be even"},
        {0, 1, 2, "takes 480000 bytes"},
        {2, 1, -1, "rbuvSwapSwitch is -1"},
        {8, 4, INT32_MIN, "srcImageSizeW is -2147483648"},
        {18, 2, 32677, "cscMatrixR0C1 is 32677"},
        {SECOND + 1, 1, 2, "image 1: scfSwitch is 2"},
        {SECOND + 3, 1, 1, "image 1: its rotation is 1"},
        {SECOND + 8, 4, INT32_MAX, "cropStartPosW is 2147483647"},
        {SECOND + 8, 4, 31, "must not exceed srcImageSizeW, which is 300"},
        {SECOND + 28, 4, 51, "scfInputSizeH is 51; it must equal cropSizeH, which is 50"},
        {SECOND + 32, 4, 16, "neither may exceed 16 times the other"},
        {SECOND + 40, 4, 33, "paddingSizeTop is 33"},
        {SECOND + 40, 4, 2, "image 1 is 37x24 after AIPP, and image 0 is 37x23"},
        {SECOND + 56, 2, -1, "dtcPixelMeanChn0 is -1"},
        {SECOND + 70, 2, 0x7E00, "dtcPixelMinChn3 is nan"},
        {SECOND + 72, 2, 0x7C00, "dtcPixelVarReciChn0 is inf"},
    };
    sa_aipp_xy size;
    for (size_t i = 0; i < SA_COUNT(faults); i++) {
        block b = full_block();
        put(&b, faults[i].offset, faults[i].size, faults[i].value);
        assert_fails(read_back(&b, BLOCK_SIZE, BATCH, &size), ACL_ERROR_GE_PARAM_INVALID,
                     faults[i].message);
    }
    block b = full_block();
    assert_fails(read_back(&b, BLOCK_SIZE - 1, BATCH, &size), ACL_ERROR_GE_PARAM_INVALID,
                 "needs 256");
}

static void the_reader_ignores_what_is_not_in_use(void **state)
{
    (void)state;
    block b = full_block();
    put(&b, 4, 4, -1);                        // The count, and unlisted bytes.
    memset(b.bytes + 64 + 24, 0xFF, 32);      // Stages that are off.
    memset(b.bytes + 64 + 80, 0xFF, 16 + 96); // Unlisted bytes, and the next image.
    sa_aipp_xy size;
    assert_ok(read_back(&b, BLOCK_SIZE, 1, &size));
    assert_true(size.w == 37 && size.h == 23);
}

#if defined(__x86_64__)
static void float_setters_do_not_trap(void **state)
{
    (void)state;
    aclmdlAIPP *p = full_params();
    sa_fpenv before = sa_fpenv_read();
    sa_fpenv_pop((sa_fpenv){.sse = 0x8040, .x87 = before.x87}); // No masks; subnormals flushed.
    aclError of_nan = aclmdlSetAIPPDtcPixelMin(p, __builtin_nansf(""), 0, 0, 0, 1);
    aclError of_subnormal = aclmdlSetAIPPDtcPixelMin(p, -1e-40F, 0, 0, 0, 1);
    block after = block_of(p);
    sa_fpenv_pop(before);
    assert_int_equal(of_nan, INVALID);
    assert_int_equal(of_subnormal, INVALID);
    assert_memory_equal(after.bytes, full_block().bytes, BLOCK_SIZE);
    assert_ok(aclmdlDestroyAIPP(p));
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fresh_object_is_zero_but_for_var_reci),
        cmocka_unit_test(the_block_has_the_documented_layout),
        cmocka_unit_test(a_switch_at_zero_stores_only_itself),
        cmocka_unit_test(creation_and_sizes),
        cmocka_unit_test(bad_switches_and_indices_change_nothing),
        cmocka_unit_test(every_argument_has_its_range),
        cmocka_unit_test(the_reader_trusts_nothing),
        cmocka_unit_test(the_reader_ignores_what_is_not_in_use),
#if defined(__x86_64__)
        cmocka_unit_test(float_setters_do_not_trap),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
