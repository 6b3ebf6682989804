// The table of handles, which all kinds of object share.
#include <string.h>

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

static void descriptions_have_limits(void **state)
{
    (void)state;
    static const int64_t dims[65537];
    static char name[65538];
    assert_null(aclCreateTensorDesc(ACL_FLOAT, 65537, dims, ACL_FORMAT_ND));
    assert_message("numDims is 65537; it must be from 0 to 65536");
    aclTensorDesc *desc = aclCreateTensorDesc(ACL_FLOAT, 65536, dims, ACL_FORMAT_ND);
    aclSetTensorDescName(desc, memset(name, 'n', 65536));
    aclSetTensorDescName(desc, memset(name, 'm', 65537));
    assert_message("at most 65536 bytes");
    assert_int_equal(strspn(aclGetTensorDescName(desc), "n"), 65536);
    aclDestroyTensorDesc(desc);
}

static void datasets_have_a_limit(void **state)
{
    (void)state;
    aclmdlDataset *dataset = aclmdlCreateDataset();
    aclDataBuffer *buffer = aclCreateDataBuffer(NULL, 0);
    for (int i = 0; i < 65536; i++)
        assert_ok(aclmdlAddDatasetBuffer(dataset, buffer));
    assert_fails(aclmdlAddDatasetBuffer(dataset, buffer), 100000, "65536 buffers already");
    assert_ok(aclmdlDestroyDataset(dataset));
    assert_ok(aclDestroyDataBuffer(buffer));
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
        cmocka_unit_test(descriptions_have_limits),
        cmocka_unit_test(datasets_have_a_limit),
        cmocka_unit_test(live_objects_have_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
