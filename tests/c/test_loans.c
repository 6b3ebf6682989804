#include <string.h>

#include "softacl/softacl.h"
#include "tasks.h"

static aclError copy_on_device(void *dst, const void *src, size_t size, aclrtStream stream)
{
    return aclrtMemcpyAsync(dst, size, src, size, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
}

static void lent_memory_is_a_device_block_until_returned(void **state)
{
    (void)state;
    allow_findings();
    char text[] = "abcdefgh";
    assert_ok(softaclLendMemory(text, 8));
    assert_ok(copy_on_device(text, text + 4, 4, NULL));
    assert_fails(copy_on_device(text, text + 5, 4, NULL), 100000, "block of 8 bytes");
    assert_fails(aclrtFree(text), 100000, "softaclReturnMemory");
    assert_ok(softaclReturnMemory(text, 8));
    assert_string_equal(text, "efghefgh");
    assert_fails(copy_on_device(text, text + 4, 4, NULL), 100000, "not device memory");
}

static void loans_may_overlap_and_repeat(void **state)
{
    (void)state;
    char text[] = "abcdefgh";
    assert_ok(softaclLendMemory(text + 1, 3));
    assert_ok(softaclLendMemory(text, 8));
    assert_ok(softaclLendMemory(text, 8));
    assert_ok(copy_on_device(text + 1, text + 2, 6, NULL));
    // The work is bound to a larger loan, and is waited for all the same.
    assert_ok(softaclReturnMemory(text + 1, 3));
    assert_string_equal(text, "acdefghh");
    assert_ok(softaclReturnMemory(text, 8));
    assert_ok(copy_on_device(text, text + 7, 1, NULL));
    assert_ok(softaclReturnMemory(text, 8));
    assert_string_equal(text, "hcdefghh");
    assert_fails(softaclReturnMemory(text, 8), 100000, "match no loan");
}

static void returning_waits_only_for_its_own_users(void **state)
{
    (void)state;
    char mine[4] = "", other[4] = "";
    aclrtStream blocked = new_stream();
    gate held;
    assert_ok(softaclLendMemory(mine, 4) | softaclLendMemory(other, 4));
    block_stream(&held, blocked);
    assert_ok(aclrtMemsetAsync(other, 4, 'o', 3, blocked));
    assert_ok(aclrtMemsetAsync(mine, 4, 'm', 3, NULL));
    assert_ok(softaclReturnMemory(mine, 4));
    assert_true(strcmp(mine, "mmm") == 0 && other[0] == 0);
    open_gate(&held);
    assert_ok(softaclReturnMemory(other, 4));
    assert_string_equal(other, "ooo");
}

static void bad_loans_are_refused(void **state)
{
    char *block = new_device_block(64);
    assert_fails(softaclLendMemory(NULL, 8), 100000, "ptr must not be NULL");
    assert_fails(softaclLendMemory(state, 0), 100000, "size is 0");
    assert_fails(softaclLendMemory(state, SIZE_MAX), 100000, "address space");
    assert_fails(softaclLendMemory(block + 8, 8), 100000, "overlaps a block");
    assert_fails(softaclReturnMemory(block, 64), 100000, "match no loan");
    assert_ok(aclrtFree(block));
}

static void loans_have_a_limit(void **state)
{
    enum { LIMIT = 65536 };
    for (int i = 0; i < LIMIT; i++)
        assert_ok(softaclLendMemory(state, 1));
    assert_fails(softaclLendMemory(state, 1), 207012, "65536 loans are open");
    for (int i = 0; i < LIMIT; i++)
        assert_ok(softaclReturnMemory(state, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(lent_memory_is_a_device_block_until_returned),
        device_test(loans_may_overlap_and_repeat),
        device_test(returning_waits_only_for_its_own_users),
        device_test(bad_loans_are_refused),
        device_test(loans_have_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
