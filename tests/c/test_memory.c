// Allocation, copies and fills.
#include <string.h>

#include "tasks.h"

#define H2D ACL_MEMCPY_HOST_TO_DEVICE
#define D2H ACL_MEMCPY_DEVICE_TO_HOST
#define D2D ACL_MEMCPY_DEVICE_TO_DEVICE

static size_t free_bytes(void)
{
    size_t available = 0, total = 0;
    assert_ok(aclrtGetMemInfo(ACL_HBM_MEM, &available, &total));
    assert_in_range(available, 1, total);
    return available;
}

static void blocks_are_padded_aligned_and_zero(void **state)
{
    (void)state;
    size_t before = free_bytes();
    uint8_t *block = new_device_block(33), *large = new_device_block(2 << 20), *exact, *cached;
    assert_ok(aclrtMallocAlign32((void **)&exact, 33, ACL_MEM_MALLOC_NORMAL_ONLY));
    assert_ok(aclrtMallocCached((void **)&cached, 1, ACL_MEM_MALLOC_NORMAL_ONLY));
    assert_int_equal(before - free_bytes(), 96 + (2 << 20) + 32 + 64 + 64);
    assert_int_equal((uintptr_t)block % 64, 0);
    assert_int_equal((uintptr_t)large % (2 << 20), 0);
    assert_int_equal(device_byte(block + 95), 0);
    assert_ok(aclrtMemset(exact, 99, 1, 64));
    assert_fails(aclrtMemset(exact, 99, 1, 65), 100000, "65 bytes from offset 0 of a block of 33");
    assert_ok(aclrtMemFlush(cached, 1));
    assert_ok(aclrtMemInvalidate(cached, 1));
    assert_ok(aclrtFree(block) | aclrtFree(large) | aclrtFree(exact) | aclrtFree(cached));
    assert_int_equal(free_bytes(), before);
}

static void bad_allocations_are_refused(void **state)
{
    (void)state;
    void *block = NULL;
    size_t size;
    assert_fails(aclrtMalloc(NULL, 8, 0), 100000, "devPtr must not be NULL");
    assert_fails(aclrtMalloc(&block, 0, 0), 100000, "size is 0");
    assert_fails(aclrtMalloc(&block, SIZE_MAX - 8, 0), 207001, "bytes that are free");
    assert_fails(aclrtMalloc(&block, free_bytes(), 0), 207001, "bytes that are free");
    assert_fails(aclrtMallocHost(&block, 0), 100000, "size is 0");
    assert_fails(aclrtMallocHost(&block, SIZE_MAX / 2), 207001, "bytes that are free");
    assert_fails(aclrtGetMemInfo(12, &size, &size), 100000, "attr is 12");
    assert_null(block);
}

static void each_free_takes_only_its_own_blocks(void **state)
{
    (void)state;
    allow_findings();
    uint8_t *device = new_device_block(64), *pinned = new_pinned_block(64), local;
    assert_fails(aclrtFree(NULL), 100000, "devPtr must not be NULL");
    assert_fails(aclrtFreeHost(NULL), 100000, "hostPtr must not be NULL");
    assert_fails(aclrtFree(device + 8), 100000, "8 bytes into a block from aclrtMalloc");
    assert_fails(aclrtFree(&local), 100000, "in no live block");
    assert_fails(aclrtFree(pinned), 100000, "must be freed with aclrtFreeHost");
    assert_fails(aclrtFreeHost(device), 100000, "must be freed with aclrtFree");
    assert_ok(aclrtFree(device));
    assert_ok(aclrtFreeHost(pinned));
    assert_fails(aclrtFree(device), 100000, "already freed");
    assert_fails(aclrtMemcpy(&local, 1, device, 1, D2H), 100000, "block that was freed");
}

static void the_last_256_freed_blocks_are_recognised(void **state)
{
    (void)state;
    allow_findings();
    void *first = new_device_block(64);
    assert_ok(aclrtFree(first));
    for (int later = 0; later < 255; later++)
        assert_ok(aclrtFree(new_device_block(64)));
    assert_fails(aclrtFree(first), 100000, "already freed");
}

static void many_blocks_are_told_apart(void **state)
{
    (void)state;
    enum { BLOCKS = 2000 };
    static uint8_t *blocks[BLOCKS];
    uint64_t seed = 1;
    for (int step = 0; step < 10 * BLOCKS; step++) {
        size_t i = next_random(&seed) % BLOCKS, size = i % 50 ? i + 1 : 100000;
        if (blocks[i]) {
            assert_int_equal(device_byte(blocks[i] + size - 1), (uint8_t)i);
            assert_ok(aclrtFree(blocks[i]));
            blocks[i] = NULL;
        } else {
            blocks[i] = new_device_block(size);
            assert_ok(aclrtMemset(blocks[i], size, (int32_t)i, size));
        }
    }
    for (size_t i = 0; i < BLOCKS; i++)
        assert_true(!blocks[i] || aclrtFree(blocks[i]) == ACL_SUCCESS);
}

static void a_plain_copy_ignores_kind_and_may_overlap(void **state)
{
    (void)state;
    uint8_t *block = new_device_block(8);
    char text[8] = "";
    assert_ok(aclrtMemcpy(block, 8, "abcdef", 7, D2H));
    assert_ok(aclrtMemcpy(block + 1, 7, block, 4, 99));
    assert_ok(aclrtMemcpy(text, 8, block, 7, H2D));
    assert_string_equal(text, "aabcdf");
    assert_ok(aclrtMemset(text, 8, 0x100 + 'z', 2));
    assert_string_equal(text, "zzbcdf");
    assert_ok(aclrtFree(block));
}

static void bad_copies_write_nothing(void **state)
{
    (void)state;
    allow_findings();
    uint8_t *block = new_device_block(32), host[128];
    memset(host, 7, sizeof host);
    assert_ok(aclrtMemcpy(NULL, 0, NULL, 0, H2D));
    assert_ok(aclrtMemcpyAsync(NULL, 0, NULL, 0, ACL_MEMCPY_HOST_TO_HOST, host));
    assert_ok(aclrtMemset(NULL, 0, 1, 0) | aclrtMemsetAsync(NULL, 0, 1, 0, NULL));
    assert_fails(aclrtMemcpy(block, 4, host, 5, H2D), 100000,
                 "count is 5; it must not exceed destMax, 4");
    assert_fails(aclrtMemset(block, 4, 1, 5), 100000, "maxCount, 4");
    assert_fails(aclrtMemcpy(NULL, 4, host, 4, H2D), 100000, "dst must not be NULL");
    assert_fails(aclrtMemcpy(block, 4, NULL, 4, H2D), 100000, "src must not be NULL");
    assert_fails(aclrtMemcpy(block + 1, 64, host, 64, H2D), 100000,
                 "dst needs 64 bytes from offset 1");
    assert_fails(aclrtMemcpy(host, 128, block, 65, D2H), 100000, "src needs 65 bytes");
    assert_fails(aclrtMemset(host, SIZE_MAX, 0, SIZE_MAX), 100000, "address space");
    assert_fails(aclrtMemcpyAsync(host, 4, block, 4, H2D, NULL), 100000, "not device memory");
    assert_fails(aclrtMemcpyAsync(block, 4, host, 4, D2D, NULL), 100000, "not device memory");
    assert_fails(aclrtMemcpyAsync(block, 4, host, 4, 8, NULL), 100000, "kind is 8");
    assert_fails(aclrtMemcpyAsync(host, 4, host + 4, 4, ACL_MEMCPY_HOST_TO_HOST, NULL), 207000,
                 "use aclrtMemcpy");
    assert_fails(aclrtMemcpyAsync(host, 4, host + 4, 4, ACL_MEMCPY_DEFAULT, NULL), 207000,
                 "both sides are host");
    assert_fails(aclrtMemcpyAsync(block, 4, host, 4, H2D, host), 107017, "never created");
    assert_int_equal(device_byte(block + 1), 0);
    assert_int_equal(host[0], 7);
    assert_ok(aclrtFree(block));
}

static void queued_work_reads_late_and_keeps_its_blocks(void **state)
{
    (void)state;
    allow_findings();
    enum { SIZE = 1 << 20 };
    uint8_t *in = new_pinned_block(SIZE), *out = new_pinned_block(SIZE);
    uint8_t *first = new_device_block(SIZE), *second = new_device_block(SIZE);
    gate held;
    block_stream(&held, NULL);
    assert_ok(aclrtMemcpyAsync(first, SIZE, in, SIZE, ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE, NULL));
    assert_ok(aclrtMemsetAsync(first, SIZE, 9, 1, NULL));
    assert_ok(aclrtMemcpyAsync(second, SIZE, first, SIZE, ACL_MEMCPY_INNER_DEVICE_TO_DEVICE, NULL));
    assert_ok(aclrtMemcpyAsync(out, SIZE, second, SIZE, ACL_MEMCPY_DEFAULT, NULL));
    memset(in, 5, SIZE);
    assert_ok(aclrtFreeHost(in) | aclrtFree(first) | aclrtFree(second));
    open_gate(&held);
    assert_ok(aclrtSynchronizeStream(NULL));
    assert_true(out[0] == 9 && out[1] == 5 && out[SIZE - 1] == 5);
    assert_ok(aclrtFreeHost(out));
}

static void a_copy_beyond_a_pinned_block_is_refused(void **state)
{
    (void)state;
    allow_findings();
    uint8_t *device = new_device_block(128), *pinned = new_pinned_block(100);
    assert_fails(aclrtMemcpy(pinned, 101, device, 101, ACL_MEMCPY_DEVICE_TO_HOST), 100000, "100");
    assert_fails(aclrtMemset(pinned + 99, 2, 0, 2), 100000, "100");
    assert_ok(aclrtFreeHost(pinned));
    assert_ok(aclrtFree(device));
}

static void work_on_unpinned_memory_is_done_on_return(void **state)
{
    (void)state;
    uint8_t *block = new_device_block(4), host[4] = {0};
    assert_ok(queue_failure(507035, NULL));
    assert_ok(aclrtMemsetAsync(block, 4, 3, 4, NULL));
    assert_ok(aclrtMemcpyAsync(host, 4, block, 4, D2H, NULL));
    assert_ok(aclrtMemsetAsync(host, 4, 8, 1, NULL));
    assert_memory_equal(host, "\x08\x03\x03\x03", 4);
    assert_int_equal(aclrtSynchronizeStream(NULL), 507035);
    assert_ok(aclrtFree(block));
}

static void copies_in_two_dimensions_follow_their_pitches(void **state)
{
    (void)state;
    allow_findings();
    uint8_t *block = new_device_block(32);
    char text[] = "--------";
    assert_ok(aclrtMemcpy2d(block, 8, "ab.cd.ef", 3, 2, 3, H2D));
    assert_ok(aclrtMemcpy2dAsync(text, 3, block, 8, 1, 3, ACL_MEMCPY_DEFAULT, NULL));
    assert_string_equal(text, "a--c--e-");

    assert_ok(aclrtMemcpy2d(NULL, 0, NULL, 0, 0, 5, D2D));
    assert_ok(aclrtMemcpy2dAsync(NULL, 0, NULL, 0, 5, 0, D2D, NULL));
    assert_fails(aclrtMemcpy2d(block, 8, block, 8, 2, 2, D2D), 100000, "both sides are device");
    assert_fails(aclrtMemcpy2d(block, 8, text, 3, 4, 2, H2D), 100000, "width is 4");
    assert_fails(aclrtMemcpy2d(block, 3, text, 8, 4, 1, H2D), 100000, "dpitch, 3");
    assert_fails(aclrtMemcpy2d(block, 64, text, 1, 1, 2, H2D), 100000,
                 "needs 65 bytes from offset 0");
    assert_fails(aclrtMemcpy2d(block, SIZE_MAX, text, 1, 1, 3, H2D), 100000, "address space");
    assert_fails(aclrtMemcpy2d(text, 2, text, 2, 1, 1, H2D), 100000, "not device memory");
    assert_ok(aclrtFree(block));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(blocks_are_padded_aligned_and_zero),
        device_test(bad_allocations_are_refused),
        device_test(each_free_takes_only_its_own_blocks),
        device_test(the_last_256_freed_blocks_are_recognised),
        device_test(many_blocks_are_told_apart),
        device_test(a_plain_copy_ignores_kind_and_may_overlap),
        device_test(bad_copies_write_nothing),
        device_test(queued_work_reads_late_and_keeps_its_blocks),
        device_test(a_copy_beyond_a_pinned_block_is_refused),
        device_test(work_on_unpinned_memory_is_done_on_return),
        device_test(copies_in_two_dimensions_follow_their_pitches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
