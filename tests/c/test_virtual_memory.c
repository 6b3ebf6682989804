// Reserved addresses, physical memory and mappings.
#include "support.h"

enum { GRANULE = 2 << 20, INVALID = ACL_ERROR_INVALID_PARAM };

static aclrtPhysicalMemProp properties = {.location.type = ACL_MEM_LOCATION_TYPE_DEVICE};

static size_t free_bytes(void)
{
    size_t left, total;
    assert_ok(aclrtGetMemInfo(ACL_HBM_MEM, &left, &total));
    return left;
}

static uint8_t byte_at(const uint8_t *device)
{
    uint8_t byte;
    assert_ok(aclrtMemcpy(&byte, 1, device, 1, ACL_MEMCPY_DEVICE_TO_HOST));
    return byte;
}

static void adjacent_mappings_are_one_block(void **state)
{
    (void)state;
    size_t granularity;
    assert_ok(
        aclrtMemGetAllocationGranularity(&properties, 0, &granularity)); // Before any context.
    assert_int_equal(granularity, GRANULE);
    assert_ok(aclrtSetDevice(0));
    uint8_t *base;
    aclrtDrvMemHandle handles[2];
    assert_ok(aclrtReserveMemAddress((void **)&base, free_bytes() - 1, 0, NULL, 1));
    for (size_t i = 0; i < 2; i++) {
        assert_ok(aclrtMallocPhysical(&handles[i], GRANULE - 100, &properties, 0));
        assert_ok(aclrtMapMem(base + i * GRANULE, GRANULE, 0, handles[i], 0));
    }
    assert_ok(aclrtMemsetAsync(base + GRANULE - 8, 16, 7, 16, NULL));
    // Unmapping waits for that, and the bytes stay with the handle.
    assert_ok(aclrtUnmapMem(base + GRANULE));
    assert_ok(aclrtSynchronizeStream(NULL));
    assert_ok(aclrtMapMem(base + 5 * (size_t)GRANULE, GRANULE, 0, handles[1], 0));
    assert_ok(aclrtFreePhysical(handles[1])); // The mapping keeps the memory.
    assert_int_equal(byte_at(base + GRANULE - 1), 7);
    assert_int_equal(byte_at(base + 5 * (size_t)GRANULE + 7), 7);

    assert_fails(aclrtReleaseMemAddress(base), INVALID, "still has a mapping");
    assert_ok(aclrtUnmapMem(base));
    assert_ok(aclrtUnmapMem(base + 5 * (size_t)GRANULE));
    assert_ok(aclrtFreePhysical(handles[0]));
    assert_ok(aclrtReleaseMemAddress(base));
    assert_ok(aclrtResetDevice(0));
}

static void bad_arguments_are_named(void **state)
{
    (void)state;
    uint8_t *base;
    aclrtDrvMemHandle handle;
    assert_ok(aclrtSetDevice(0));
    assert_fails(aclrtReserveMemAddress((void **)&base, 0, 0, NULL, 0), INVALID, "size is 0");
    assert_fails(aclrtReserveMemAddress((void **)&base, 1, 64, NULL, 0), INVALID,
                 "alignment is 64");
    assert_int_not_equal(aclrtReserveMemAddress((void **)&base, SIZE_MAX, 0, NULL, 0), ACL_SUCCESS);
    assert_int_not_equal(aclrtMallocPhysical(&handle, SIZE_MAX, &properties, 0), ACL_SUCCESS);
    assert_ok(aclrtReserveMemAddress((void **)&base, 2 * (size_t)GRANULE, 0, NULL, 0));
    assert_ok(aclrtMallocPhysical(&handle, GRANULE, &properties, 0));
    assert_fails(aclrtMapMem(base + 4096, GRANULE, 0, handle, 0), INVALID, "granularity");
    assert_fails(aclrtMapMem(base, 2 * (size_t)GRANULE, 0, handle, 0), INVALID, "exceed");
    assert_fails(aclrtMapMem(&base, GRANULE, 0, handle, 0), INVALID, "no live reservation");
    assert_fails(aclrtUnmapMem(base), INVALID, "virPtr");
    assert_ok(aclrtMapMem(base, GRANULE, 0, handle, 0));
    assert_fails(aclrtMapMem(base, GRANULE, 0, handle, 0), INVALID, "virPtr");
    assert_fails(aclrtMemset(base + GRANULE - 1, 2, 0, 2), INVALID, "devPtr");
    assert_fails(aclrtFree(base), INVALID, "aclrtReserveMemAddress");
    assert_ok(aclrtUnmapMem(base) | aclrtFreePhysical(handle) | aclrtReleaseMemAddress(base));
    assert_ok(aclrtResetDevice(0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(adjacent_mappings_are_one_block),
                                       cmocka_unit_test(bad_arguments_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
