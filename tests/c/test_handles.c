// The table of handles, which all kinds of object share.
#include "base/object.h"
#include "tasks.h"

static void foreign_handles_are_never_read(void **state)
{
    (void)state;
    allow_findings();
    aclrtEvent event = new_event();
    assert_fails(aclrtSynchronizeStream(event), 107017,
                 "is an aclrtEvent; it must be an aclrtStream");
    assert_fails(aclrtSynchronizeStream((void *)8), 107017, "was never created");
    assert_fails(aclrtSetCurrentContext(&event), 107017, "was never created");
    assert_ok(aclrtDestroyEvent(event));
    aclrtEvent successor = new_event();
    assert_fails(aclrtDestroyEvent(event), 107017, "was destroyed");
    assert_ok(aclrtDestroyEvent(successor));
}

// All the handles name one object, which saves 1.2 GiB. They stay open, so this test comes last.
static void live_objects_have_a_limit(void **state)
{
    (void)state;
    static const sa_object_type type = {.name = "filler"};
    void *filler = sa_object_new(&type, sizeof(sa_object));
    size_t opened = 0;
    for (int count = 1; count < 1 << 24; count++)
        opened += sa_handle_open(sa_retain(filler)) != NULL;
    assert_int_equal(opened, (1 << 24) - 1);

    aclDataBuffer *last = aclCreateDataBuffer(NULL, 0);
    assert_non_null(last);
    assert_null(aclCreateDataBuffer(NULL, 0));
    assert_message("16777216 objects are live");
    assert_ok(aclDestroyDataBuffer(last));
    assert_non_null(aclCreateDataBuffer(NULL, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(foreign_handles_are_never_read),
        cmocka_unit_test(live_objects_have_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
