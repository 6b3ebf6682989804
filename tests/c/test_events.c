#include "tasks.h"

static bool is_complete(aclrtEvent event)
{
    aclrtEventStatus status = ACL_EVENT_STATUS_RESERVED;
    assert_ok(aclrtQueryEvent(event, &status));
    aclrtEventRecordedStatus recorded;
    assert_ok(aclrtQueryEventStatus(event, &recorded));
    // The two enumerations count in opposite ways.
    assert_int_equal(status, 1 - recorded);
    return recorded == ACL_EVENT_RECORDED_STATUS_COMPLETE;
}

static void an_event_without_a_record_holds_nothing(void **state)
{
    (void)state;
    aclrtEvent event = new_event();
    assert_true(is_complete(event));
    assert_ok(aclrtSynchronizeEvent(event));
    assert_ok(aclrtStreamWaitEvent(NULL, event));
    assert_ok(aclrtSynchronizeStream(NULL));
    assert_ok(aclrtDestroyEvent(event));
}

static void a_wait_for_a_sync_event_may_come_before_its_record(void **state)
{
    (void)state;
    aclrtStream producer = new_stream(), consumer = new_stream();
    aclrtEvent event;
    atomic_int count = 0;
    assert_ok(aclrtCreateEventWithFlag(&event, ACL_EVENT_SYNC));
    assert_ok(aclrtStreamWaitEvent(consumer, event));
    assert_ok(queue_count(&count, consumer));
    assert_int_not_equal(aclrtSynchronizeStreamWithTimeout(consumer, 30), ACL_SUCCESS);
    assert_int_equal(count, 0);
    assert_ok(aclrtRecordEvent(event, producer));
    assert_ok(aclrtSynchronizeStream(consumer));
    assert_int_equal(count, 1);

    assert_ok(aclrtResetEvent(event, consumer));
    assert_ok(aclrtStreamWaitEvent(consumer, event));
    assert_ok(aclrtDestroyEvent(event));
    assert_int_not_equal(aclrtSynchronizeStream(consumer), ACL_SUCCESS);
}

static void waits_hold_their_streams_until_the_record(void **state)
{
    (void)state;
    aclrtStream producer = new_stream(), consumers[] = {new_stream(), new_stream()};
    aclrtEvent event = new_event();
    gate held;
    atomic_int count = 0;
    block_stream(&held, producer);
    assert_ok(aclrtRecordEvent(event, producer));
    for (int i = 0; i < 2; i++) {
        assert_ok(aclrtStreamWaitEvent(consumers[i], event));
        assert_ok(queue_count(&count, consumers[i]));
    }
    assert_false(is_complete(event));
    assert_fails(aclrtSynchronizeEventWithTimeout(event, 10), 507047, "timeout is 10 ms");
    assert_int_equal(count, 0);
    open_gate(&held);
    while (count < 2) // No synchronisation is needed.
        continue;
    assert_true(is_complete(event));
    assert_ok(aclrtDestroyEvent(event));
}

static void a_wait_binds_to_the_record_of_its_time(void **state)
{
    (void)state;
    aclrtStream producer = new_stream(), consumer = new_stream();
    aclrtEvent event = new_event();
    gate held;
    block_stream(&held, producer);
    assert_ok(aclrtRecordEvent(event, producer));
    assert_ok(aclrtStreamWaitEvent(consumer, event));

    assert_ok(aclrtResetEvent(event, NULL));
    assert_true(is_complete(event));
    assert_ok(aclrtRecordEvent(event, NULL));
    assert_ok(aclrtSynchronizeEvent(event));
    assert_ok(aclrtDestroyEvent(event));
    assert_int_equal(aclrtSynchronizeStreamWithTimeout(consumer, 10), 507046);

    open_gate(&held);
    assert_ok(aclrtSynchronizeStream(consumer));
}

static void force_destroys_a_stream_that_waits(void **state)
{
    (void)state;
    aclrtStream producer = new_stream(), consumer = new_stream();
    aclrtEvent awaited = new_event(), dropped = new_event();
    gate held;
    block_stream(&held, producer);
    assert_ok(aclrtRecordEvent(awaited, producer));
    assert_ok(aclrtStreamWaitEvent(consumer, awaited));
    assert_ok(aclrtRecordEvent(dropped, consumer));
    assert_ok(aclrtDestroyStreamForce(consumer));
    assert_true(is_complete(dropped));
    open_gate(&held);
    assert_ok(aclrtSynchronizeEvent(awaited));
    assert_ok(aclrtDestroyEvent(awaited));
    assert_ok(aclrtDestroyEvent(dropped));
}

static void a_wait_for_an_event_reports_failed_work(void **state)
{
    (void)state;
    aclrtEvent event = new_event();
    assert_ok(queue_failure(507035, NULL));
    assert_ok(aclrtRecordEvent(event, NULL));
    assert_fails(aclrtSynchronizeEvent(event), 507035, "test failure");
    assert_int_equal(aclrtSynchronizeStream(NULL), 507035);
    assert_ok(aclrtDestroyEvent(event));
}

static void elapsed_time_spans_the_work_between(void **state)
{
    (void)state;
    aclrtEvent start = new_event(), end = new_event();
    gate held;
    float ms = -1;
    assert_fails(aclrtEventElapsedTime(&ms, start, end), 107006, "start has no record");
    assert_ok(aclrtRecordEvent(start, NULL));
    assert_fails(aclrtEventElapsedTime(&ms, start, end), 107006, "end has no record");
    block_stream(&held, NULL);
    assert_ok(aclrtRecordEvent(end, NULL));
    assert_fails(aclrtEventElapsedTime(&ms, start, end), 507006, "record of end is pending");
    sleep_milliseconds(20);
    open_gate(&held);
    assert_ok(aclrtSynchronizeEvent(end));
    aclrtEvent later = end, earlier = start;
    assert_fails(aclrtEventElapsedTime(&ms, later, earlier), 107007, "before start");
    assert_true(ms == -1);
    assert_ok(aclrtEventElapsedTime(&ms, start, end));
    assert_true(ms >= 20);
    assert_ok(aclrtDestroyEvent(start));
    assert_ok(aclrtDestroyEvent(end));
}

static void event_arguments_are_checked(void **state)
{
    (void)state;
    allow_findings();
    aclrtEvent event = NULL;
    assert_fails(aclrtCreateEventWithFlag(&event, 4), 207000, "flag is 0x4");
    assert_fails(aclrtCreateEvent(NULL), 100000, "event must not be NULL");
    assert_ok(aclrtCreateEventExWithFlag(&event, 1 | 2 | 8));
    assert_fails(aclrtSynchronizeEventWithTimeout(event, -5), 100000, "timeout is -5");
    assert_fails(aclrtQueryEventStatus(event, NULL), 100000, "status must not be NULL");
    assert_fails(aclrtRecordEvent(event, event), 107017, "must be an aclrtStream");
    assert_ok(aclrtDestroyEvent(event));
    assert_fails(aclrtRecordEvent(event, NULL), 107017, "was destroyed");
    assert_fails(aclrtResetEvent(event, NULL), 107017, "was destroyed");
    assert_fails(aclrtStreamWaitEvent(NULL, NULL), 100000, "event must not be NULL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(an_event_without_a_record_holds_nothing),
        device_test(a_wait_for_a_sync_event_may_come_before_its_record),
        device_test(waits_hold_their_streams_until_the_record),
        device_test(a_wait_binds_to_the_record_of_its_time),
        device_test(force_destroys_a_stream_that_waits),
        device_test(a_wait_for_an_event_reports_failed_work),
        device_test(elapsed_time_spans_the_work_between),
        device_test(event_arguments_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
