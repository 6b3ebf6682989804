// The process, devices and contexts.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tasks.h"

static void init_and_finalize_alternate(void **state)
{
    (void)state;
    assert_fails(aclFinalize(), 100001, "aclInit must be called first");
    assert_fails(aclInit("/no/such/acl.json"), 100003, "configPath \"/no/such/acl.json\"");
    assert_ok(aclInit(""));
    assert_fails(aclInit(NULL), 100002, "called before");
    assert_ok(aclFinalize());
    assert_fails(aclFinalize(), 100037, "called before");
}

static void a_config_file_may_have_16_mib(void **state)
{
    (void)state;
    char path[] = "/tmp/softacl-config-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, "{}", 2), 2);
    assert_ok(aclInit(path));
    assert_ok(aclFinalize());
    assert_int_equal(dprintf(file, "%*s", (16 << 20) - 2, ""), (16 << 20) - 2);
    assert_ok(aclInit(path));
    assert_ok(aclFinalize());
    assert_int_equal(ftruncate(file, (16 << 20) + 1), 0);
    assert_fails(aclInit(path), 100003, "at most 16 MiB");
    close(file);
    unlink(path);
}

static aclError init_with(const char *text)
{
    char path[] = "/tmp/softacl-config-XXXXXX";
    int file = mkstemp(path);
    assert_true(dprintf(file, "%s", text) >= 0);
    close(file);
    aclError status = aclInit(path);
    unlink(path);
    return status;
}

static void a_config_file_must_be_json(void **state)
{
    (void)state;
    assert_fails(init_with("{\"dump\": {},}"), 100006, "line 1");
    assert_fails(init_with("dump = on"), 100006, "JSON");
    const char *const good[] = {"", "{}\r\n", "\xEF\xBB\xBF{\"other\": [1]}"};
    for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
        assert_ok(init_with(good[i]));
        assert_ok(aclFinalize());
    }
}

static void finalize_waits_for_work_and_keeps_memory(void **state)
{
    (void)state;
    aclrtContext explicit, none;
    atomic_int count = 0;
    assert_ok(aclInit(NULL));
    assert_ok(aclrtCreateContext(&explicit, 0));
    assert_ok(queue_count(&count, NULL));
    assert_ok(aclrtSetDevice(0));
    assert_ok(aclrtSetDevice(0));
    void *block = new_device_block(8);
    assert_ok(queue_count(&count, new_stream()));
    assert_ok(aclFinalize());
    assert_int_equal(count, 2);
    assert_fails(aclrtGetCurrentContext(&none), 107002, "context was destroyed");
    assert_fails(aclrtResetDevice(0), 107002, "device 0 is not open");
    assert_ok(aclrtFree(block));
    assert_ok(aclrtDestroyContext(explicit));
}

static void facts_need_no_context(void **state)
{
    (void)state;
    int32_t major, minor, patch;
    assert_ok(aclrtGetVersion(&major, &minor, &patch));
    assert_true(major == 1 && minor == 10 && patch == 0);
    assert_fails(aclrtGetVersion(&major, NULL, &patch), 100000, "minor must not be NULL");
    assert_fails(aclrtGetRunMode(NULL), 100000, "aclrtGetRunMode: runMode must not be NULL");
    assert_fails(aclrtGetDeviceCount(NULL), 100000, "count must not be NULL");
    assert_string_equal(aclrtGetSocName(), "Ascend950PR_9599");
}

static void devices_count_their_users(void **state)
{
    (void)state;
    aclrtContext first, second;
    assert_ok(aclrtSetDevice(1));
    assert_ok(aclrtGetCurrentContext(&first));
    aclrtStream stream = new_stream();
    assert_ok(aclrtSetDevice(1));
    assert_ok(aclrtResetDevice(1));
    assert_ok(aclrtGetCurrentContext(&second));
    assert_ptr_equal(first, second);
    int32_t device = -1;
    assert_ok(aclrtGetDevice(&device));
    assert_int_equal(device, 1);
    assert_fails(aclrtDestroyContext(first), 100000, "default context of device 1");

    assert_ok(aclrtSetDevice(1));
    assert_ok(aclrtResetDeviceForce(1));
    assert_fails(aclrtSynchronizeStream(stream), 107017, "was destroyed");
    assert_fails(aclrtSetCurrentContext(first), 107017, "was destroyed");
    assert_fails(aclrtResetDevice(1), 107002, "device 1 is not open");
}

static void bad_device_numbers_are_refused(void **state)
{
    (void)state;
    aclrtContext context = NULL;
    assert_fails(aclrtSetDevice(2), 107001, "deviceId is 2");
    assert_fails(aclrtSetDevice(-1), 107001, "deviceId is -1");
    assert_fails(aclrtResetDevice(64), 107001, "device count, 2");
    assert_fails(aclrtCreateContext(&context, 2), 107001, "deviceId is 2");
    assert_fails(aclrtCreateContext(NULL, 0), 100000, "context must not be NULL");
    assert_null(context);
}

static void explicit_contexts_survive_a_reset(void **state)
{
    (void)state;
    aclrtContext context, current;
    assert_ok(aclrtSetDevice(0));
    assert_ok(aclrtCreateContext(&context, 0));
    aclrtStream stream = new_stream();
    assert_ok(aclrtResetDevice(0));
    assert_ok(aclrtResetDevice(0));
    assert_ok(aclrtGetCurrentContext(&current));
    assert_ptr_equal(current, context);

    atomic_int count = 0;
    assert_ok(queue_count(&count, stream));
    assert_ok(aclrtDestroyContext(context));
    assert_int_equal(count, 1);
    assert_fails(aclrtDestroyStream(stream), 107017, "was destroyed");
    assert_fails(aclrtDestroyContext(context), 107017, "was destroyed");
    assert_fails(aclrtDestroyContext(NULL), 100000, "context must not be NULL");
}

static void *work_without_then_with_context(void *context)
{
    void *block;
    aclrtStream stream;
    aclrtEvent event;
    size_t size;
    int32_t device;
    assert_fails(aclrtMalloc(&block, 8, ACL_MEM_MALLOC_HUGE_FIRST), 107002, "another thread has");
    assert_fails(aclrtCreateStream(&stream), 107002, "call aclrtSetCurrentContext");
    assert_int_equal(aclrtCreateEvent(&event), 107002);
    assert_int_equal(aclrtSynchronizeStream(NULL), 107002);
    assert_int_equal(aclrtSynchronizeDevice(), 107002);
    assert_int_equal(aclrtGetMemInfo(ACL_HBM_MEM, &size, &size), 107002);
    assert_int_equal(aclrtGetDevice(&device), 107002);
    assert_ok(aclrtFreeHost(new_pinned_block(8)));

    assert_ok(aclrtSetCurrentContext(context));
    assert_ok(aclrtSynchronizeDevice());
    return NULL;
}

static void the_context_is_per_thread(void **state)
{
    (void)state;
    aclrtContext context;
    assert_ok(aclrtGetCurrentContext(&context));
    on_other_thread(work_without_then_with_context, context);
}

static void work_goes_only_to_streams_of_the_current_context(void **state)
{
    (void)state;
    aclrtStream stream = new_stream();
    aclrtContext other;
    atomic_int count = 0;
    assert_ok(aclrtCreateContext(&other, 0));
    assert_fails(queue_count(&count, stream), 107003, "belongs to another context");
    assert_ok(aclrtSynchronizeStream(stream));
    assert_ok(aclrtDestroyStream(stream));
    assert_ok(aclrtDestroyContext(other));
    assert_int_equal(count, 0);
}

int main(void)
{
    setenv("SOFTACL_DEVICE_COUNT", "2", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(init_and_finalize_alternate),
        cmocka_unit_test(a_config_file_may_have_16_mib),
        cmocka_unit_test(a_config_file_must_be_json),
        cmocka_unit_test(finalize_waits_for_work_and_keeps_memory),
        cmocka_unit_test(facts_need_no_context),
        cmocka_unit_test(devices_count_their_users),
        cmocka_unit_test(bad_device_numbers_are_refused),
        cmocka_unit_test(explicit_contexts_survive_a_reset),
        device_test(the_context_is_per_thread),
        device_test(work_goes_only_to_streams_of_the_current_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
