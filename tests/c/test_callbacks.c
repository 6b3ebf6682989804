// The test's own thread is the one that serves the callbacks.
#include <pthread.h>
#include <stdlib.h>

#include "tasks.h"

static uint64_t me(void)
{
    return (uint64_t)pthread_self();
}

static aclrtStream subscribed_stream(void)
{
    aclrtStream stream = new_stream();
    assert_ok(aclrtSubscribeReport(me(), stream));
    return stream;
}

static void count_call(void *counter)
{
    ++*(atomic_int *)counter;
}

static void only_a_blocking_callback_holds_its_stream(void **state)
{
    (void)state;
    aclrtStream stream = subscribed_stream();
    atomic_int first = 0, second = 0, after = 0;
    assert_ok(aclrtLaunchCallback(count_call, &first, ACL_CALLBACK_NO_BLOCK, stream));
    assert_ok(aclrtSynchronizeStream(stream));
    assert_ok(aclrtLaunchCallback(count_call, &second, ACL_CALLBACK_BLOCK, stream));
    assert_ok(queue_count(&after, stream));
    assert_int_equal(aclrtSynchronizeStreamWithTimeout(stream, 10), 507046);
    assert_true(first == 0 && second == 0 && after == 0);

    assert_ok(aclrtProcessReport(-1));
    assert_true(first == 1 && second == 0 && after == 0);
    assert_ok(aclrtProcessReport(-1));
    assert_ok(aclrtSynchronizeStream(stream));
    assert_true(first == 1 && second == 1 && after == 1);
    assert_fails(aclrtProcessReport(1), 507012, "no callback has come");
}

static void *find_nothing_to_do(void *unused)
{
    assert_int_equal(aclrtProcessReport(5), 507012);
    return unused;
}

static void a_callback_waits_for_earlier_work_and_its_own_thread(void **state)
{
    (void)state;
    assert_ok(aclrtSubscribeReport(me(), NULL));
    gate held;
    atomic_int count = 0;
    block_stream(&held, NULL);
    assert_ok(aclrtLaunchCallback(count_call, &count, ACL_CALLBACK_NO_BLOCK, NULL));
    assert_int_equal(aclrtProcessReport(5), 507012);
    open_gate(&held);
    assert_ok(aclrtSynchronizeStream(NULL));
    on_other_thread(find_nothing_to_do, NULL);
    assert_ok(aclrtProcessReport(-1));
    assert_int_equal(count, 1);
}

static void pairings_are_checked(void **state)
{
    (void)state;
    aclrtStream stream = new_stream();
    assert_fails(aclrtLaunchCallback(count_call, NULL, ACL_CALLBACK_BLOCK, stream), 107015,
                 "aclrtSubscribeReport must come first");
    assert_fails(aclrtUnSubscribeReport(me(), stream), 107011, "does not serve");
    assert_ok(aclrtSubscribeReport(me(), stream));
    assert_fails(aclrtSubscribeReport(7, stream), 107011, "may have only one");
    assert_fails(aclrtUnSubscribeReport(7, stream), 107011, "threadId 7 does not serve");
    assert_fails(aclrtLaunchCallback(NULL, NULL, ACL_CALLBACK_BLOCK, stream), 100000,
                 "fn must not");
    assert_fails(aclrtLaunchCallback(count_call, NULL, 2, stream), 100000, "blockType is 2");
    assert_fails(aclrtProcessReport(0), 100000, "timeout is 0");
    assert_fails(aclrtProcessReport(-2), 100000, "timeout is -2");

    assert_ok(aclrtSetDevice(1));
    assert_fails(aclrtSubscribeReport(me(), NULL), 107012, "serves device 0");
    assert_ok(aclrtDestroyStream(stream));
    assert_ok(aclrtSubscribeReport(me(), NULL));
    assert_ok(aclrtResetDevice(1));
}

static void unsubscribing_drops_callbacks_and_releases_the_stream(void **state)
{
    (void)state;
    aclrtStream stream = subscribed_stream();
    atomic_int calls = 0, after = 0;
    for (int i = 0; i < 3; i++)
        assert_ok(aclrtLaunchCallback(count_call, &calls, ACL_CALLBACK_BLOCK, stream));
    assert_ok(queue_count(&after, stream));
    assert_int_equal(aclrtSynchronizeStreamWithTimeout(stream, 10), 507046);
    assert_ok(aclrtUnSubscribeReport(me(), stream));
    assert_ok(aclrtSubscribeReport(me(), stream));
    assert_ok(aclrtSynchronizeStream(stream));
    assert_int_equal(aclrtProcessReport(1), 507012);
    assert_true(calls == 0 && after == 1);
}

// The default stream, which is drained first, waits for the other one's callbacks.
static void resetting_gives_up_on_callbacks_that_nobody_takes(void **state)
{
    (void)state;
    aclrtStream stream = subscribed_stream();
    aclrtEvent event = new_event();
    atomic_int calls = 0, after = 0;
    for (int i = 0; i < 1000; i++)
        assert_ok(aclrtLaunchCallback(count_call, &calls, ACL_CALLBACK_BLOCK, stream));
    assert_ok(aclrtRecordEvent(event, stream));
    assert_ok(aclrtStreamWaitEvent(NULL, event));
    assert_ok(queue_count(&after, NULL));
    assert_ok(aclrtResetDevice(0));
    assert_true(calls == 0 && after == 1);
    assert_ok(aclrtDestroyEvent(event));
    assert_ok(aclrtSetDevice(0));
}

typedef struct upload {
    aclrtStream first, second;
    void *block;
} upload;

// Work that joins the first stream while this runs still comes after all that it does.
static void upload_behind_new_work(void *argument)
{
    const upload *self = argument;
    assert_ok(aclrtMemsetAsync(self->block, 64, 2, 64, self->first));
    assert_ok(aclrtMemsetAsync(self->block, 64, 1, 64, self->second));
    assert_ok(aclrtSynchronizeStream(self->second));
}

static void work_behind_a_running_callback_is_no_race(void **state)
{
    (void)state;
    upload work = {subscribed_stream(), new_stream(), new_device_block(64)};
    assert_ok(aclrtLaunchCallback(upload_behind_new_work, &work, ACL_CALLBACK_BLOCK, work.first));
    assert_ok(aclrtProcessReport(-1));
    assert_ok(aclrtSynchronizeStream(work.first));
    assert_int_equal(device_byte(work.block), 2);
    assert_ok(aclrtFree(work.block));
}

static void count_slowly(void *counter)
{
    sleep_milliseconds(*(atomic_int *)counter == 0 ? 1500 : 0);
    count_call(counter);
}

static void *take_two_callbacks(void *unused)
{
    for (int taken = 0; taken < 2 && aclrtProcessReport(3000) == ACL_SUCCESS;)
        taken++;
    return unused;
}

static void a_slow_callback_costs_the_next_one_nothing(void **state)
{
    (void)state;
    aclrtStream stream = new_stream();
    atomic_int calls = 0;
    pthread_t thread;
    assert_ok(pthread_create(&thread, NULL, take_two_callbacks, NULL));
    assert_ok(aclrtSubscribeReport(thread, stream));
    for (int i = 0; i < 2; i++)
        assert_ok(aclrtLaunchCallback(count_slowly, &calls, ACL_CALLBACK_BLOCK, stream));
    assert_ok(aclrtDestroyStream(stream));
    assert_ok(pthread_join(thread, NULL));
    assert_int_equal(calls, 2);
}

static void wait_for_own_stream(void *stream)
{
    assert_fails(aclrtSynchronizeStream(stream), 100000, "outside the callback");
    assert_fails(aclrtSynchronizeDevice(), 100000, "outside the callback");
    assert_fails(aclrtDestroyStream(stream), 100000, "outside the callback");
    assert_fails(aclrtResetDevice(0), 100000, "outside the callback");
    uint8_t unpinned;
    assert_fails(aclrtMemsetAsync(&unpinned, 1, 0, 1, stream), 100000, "outside the callback");
    assert_ok(aclrtSynchronizeStream(NULL));
}

static void a_callback_that_waits_for_itself_is_told_so(void **state)
{
    (void)state;
    aclrtStream stream = subscribed_stream();
    assert_ok(aclrtLaunchCallback(wait_for_own_stream, stream, ACL_CALLBACK_BLOCK, stream));
    assert_ok(aclrtProcessReport(-1));
    assert_ok(aclrtSynchronizeStream(stream));
}

int main(void)
{
    setenv("SOFTACL_DEVICE_COUNT", "2", 1);
    const struct CMUnitTest tests[] = {
        device_test(only_a_blocking_callback_holds_its_stream),
        device_test(a_callback_waits_for_earlier_work_and_its_own_thread),
        device_test(pairings_are_checked),
        device_test(work_behind_a_running_callback_is_no_race),
        device_test(a_slow_callback_costs_the_next_one_nothing),
        device_test(unsubscribing_drops_callbacks_and_releases_the_stream),
        device_test(resetting_gives_up_on_callbacks_that_nobody_takes),
        device_test(a_callback_that_waits_for_itself_is_told_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
