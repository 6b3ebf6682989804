// Streams, and how their tasks' failures are reported.
#include <fenv.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/stream.h"
#include "tasks.h"

static aclrtStreamStatus status_of(aclrtStream stream)
{
    aclrtStreamStatus status = ACL_STREAM_STATUS_RESERVED;
    assert_ok(aclrtStreamQuery(stream, &status));
    return status;
}

static void queueing_returns_before_the_work_runs(void **state)
{
    (void)state;
    aclrtStream stream = new_stream();
    gate held;
    atomic_int count = 0;
    block_stream(&held, stream);
    assert_ok(queue_count(&count, stream));
    assert_int_equal(status_of(stream), ACL_STREAM_STATUS_NOT_READY);
    assert_fails(aclrtSynchronizeStreamWithTimeout(stream, 0), 507046, "timeout is 0 ms");
    assert_fails(aclrtSynchronizeStreamWithTimeout(stream, 5), 507046, "timeout is 5 ms");
    assert_fails(aclrtSynchronizeDeviceWithTimeout(1), 507046, "timeout is 1 ms");
    assert_fails(aclrtSynchronizeStreamWithTimeout(stream, -2), 100000, "timeout is -2");
    assert_ok(aclrtSynchronizeStream(NULL)); // Streams do not wait for each other.
    assert_int_equal(count, 0);

    open_gate(&held);
    assert_ok(aclrtSynchronizeStream(stream));
    assert_int_equal(count, 1);
    assert_int_equal(status_of(stream), ACL_STREAM_STATUS_COMPLETE);
}

// The second task finds the worker polling, and the third finds it parked.
static void work_proceeds_when_nobody_waits(void **state)
{
    (void)state;
    atomic_int count = 0;
    for (int round = 1; round <= 3; round++) {
        sleep_milliseconds(round == 3 ? 50 : 0);
        assert_ok(queue_count(&count, NULL));
        while (count < round)
            continue;
    }
    assert_int_equal(count, 3);
}

static long context_switches(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw;
}

static void idle_workers_stop_waking(void **state)
{
    (void)state;
    atomic_int count = 0;
    assert_ok(queue_count(&count, NULL));
    assert_ok(aclrtSynchronizeStream(NULL));
    long before = context_switches();
    sleep_milliseconds(200);
    // A worker that never parked would poll 400 times.
    assert_in_range(context_switches() - before, 0, 30);
}

enum { QUEUE_LIMIT = 65536 };

// A stream whose gate another thread opens, once a call that may wait has come far enough.
typedef struct held_stream {
    gate gate;
    sa_stream *stream;
    bool (*is_due)(const sa_stream *stream);
    pthread_t opener;
} held_stream;

static void *open_when_due(void *argument)
{
    held_stream *self = argument;
    for (bool due = false; !due;
         sleep_milliseconds(10)) { // Time to go wrong; never needed to pass.
        pthread_mutex_lock(&sa_streams_lock);
        due = !self->is_due || self->is_due(self->stream);
        pthread_mutex_unlock(&sa_streams_lock);
    }
    sa_release(self->stream);
    open_gate(&self->gate);
    return NULL;
}

static void start_opener(held_stream *self, aclrtStream stream)
{
    assert_ok(sa_stream_find(stream, &self->stream));
    assert_int_equal(pthread_create(&self->opener, NULL, open_when_due, self), 0);
}

static bool is_full(const sa_stream *stream)
{
    return stream->submitted >= QUEUE_LIMIT;
}

static void a_full_queue_makes_the_caller_wait(void **state)
{
    (void)state;
    enum { TASKS = 200000 };
    atomic_int count = 0;
    held_stream held = {.is_due = is_full};
    block_stream(&held.gate, NULL);
    start_opener(&held, NULL);
    bool within_limit = true; // Asserted only once the opener is done with this stack frame.
    for (int queued = 1; queued <= TASKS; queued++) {
        assert_ok(queue_count(&count, NULL));
        within_limit &= queued - count <= QUEUE_LIMIT;
    }
    pthread_join(held.opener, NULL);
    assert_ok(aclrtSynchronizeDevice());
    assert_true(within_limit);
    assert_int_equal(count, TASKS);
}

static bool is_closed(const sa_stream *stream)
{
    return stream->closed;
}

// Only force closes the stream before its running task has ended.
static int tasks_run_by_destroying(bool force)
{
    aclrtStream stream = new_stream();
    held_stream held = {.is_due = force ? is_closed : NULL};
    atomic_int count = 0;
    block_stream(&held.gate, stream);
    assert_ok(queue_failure(507035, stream));
    assert_ok(queue_count(&count, stream));
    start_opener(&held, stream);
    assert_ok(force ? aclrtDestroyStreamForce(stream) : aclrtDestroyStream(stream));
    pthread_join(held.opener, NULL);
    assert_fails(queue_count(&count, stream), 107017, "was destroyed");
    return count;
}

static void destroying_waits_and_force_drops(void **state)
{
    (void)state;
    allow_findings();
    assert_int_equal(tasks_run_by_destroying(false), 1);
    assert_int_equal(tasks_run_by_destroying(true), 0);
    assert_fails(aclrtDestroyStream(NULL), 100000, "stream must not be NULL");
}

static void stream_options_are_checked(void **state)
{
    (void)state;
    allow_findings();
    aclrtStream stream = NULL;
    assert_fails(aclrtCreateStream(NULL), 100000, "stream must not be NULL");
    assert_fails(aclrtCreateStreamWithConfig(&stream, 8, 0), 100000, "priority is 8");
    assert_fails(aclrtCreateStreamWithConfig(&stream, 0, 4), 207000, "flag is 0x4");
    assert_null(stream);
    assert_ok(
        aclrtCreateStreamWithConfig(&stream, 7, ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC));
    assert_fails(aclrtStreamQuery(stream, NULL), 100000, "status must not be NULL");
    assert_fails(aclrtSetStreamFailureMode(NULL, ACL_STOP_ON_FAILURE), 100000, "must not be NULL");
    assert_fails(aclrtSetStreamFailureMode(stream, 2), 100000, "mode is 2");
    assert_ok(aclrtSetStreamFailureMode(stream, ACL_CONTINUE_ON_FAILURE));
    assert_fails(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE), 100000, "only once");
}

static void streams_have_a_limit(void **state)
{
    (void)state;
    aclrtStream stream = NULL;
    for (int count = 1; count < 16384; count++) // The default stream is the first.
        stream = new_stream();
    assert_fails(aclrtCreateStream(&stream), 207008, "16384 streams exist");
    assert_ok(aclrtDestroyStream(stream));
    assert_ok(aclrtCreateStream(&stream));
}

static void the_first_failure_is_reported_once(void **state)
{
    (void)state;
    atomic_int count = 0;
    assert_ok(queue_failure(507035, NULL));
    assert_ok(queue_failure(507011, NULL));
    assert_ok(queue_count(&count, NULL));
    while (count == 0) // So that the worker, not this thread, meets the failures.
        continue;
    assert_fails(aclrtSynchronizeStream(NULL), 507035,
                 "aclrtSynchronizeStream: queue_test_task failed: test failure 507035");
    assert_ok(aclrtSynchronizeStream(NULL));
}

static void a_device_reports_its_earliest_failure(void **state)
{
    (void)state;
    aclrtStream older = new_stream(), newer = new_stream();
    assert_ok(queue_failure(507018, newer));
    while (status_of(newer) != ACL_STREAM_STATUS_COMPLETE)
        continue;
    assert_ok(queue_failure(507011, older));
    assert_fails(aclrtSynchronizeDevice(), 507018, "test failure 507018");
    assert_ok(aclrtSynchronizeDevice());
}

static void stop_on_failure_stops_the_context(void **state)
{
    (void)state;
    aclrtStream failing = new_stream(), other = new_stream();
    aclrtEvent failed = new_event(), dropped = new_event();
    gate held;
    atomic_int count = 0;
    assert_ok(aclrtSetStreamFailureMode(failing, ACL_STOP_ON_FAILURE));
    block_stream(&held, failing);
    assert_ok(queue_failure(507035, failing));
    assert_ok(queue_count(&count, failing));
    assert_ok(aclrtRecordEvent(failed, failing));
    assert_ok(aclrtStreamWaitEvent(other, failed));
    assert_ok(queue_count(&count, other));
    assert_ok(aclrtRecordEvent(dropped, other));
    open_gate(&held);

    assert_fails(aclrtSynchronizeEvent(dropped), 507035, "test failure");
    assert_fails(aclrtSynchronizeStream(failing), 507035, "test failure");
    assert_fails(aclrtSynchronizeStream(other), 507035, "test failure");
    assert_fails(aclrtSynchronizeDevice(), 507035, "test failure");
    assert_fails(queue_count(&count, NULL), 507035, "ACL_STOP_ON_FAILURE");
    assert_int_equal(count, 0);
    assert_ok(aclrtDestroyEvent(failed));
    assert_ok(aclrtDestroyEvent(dropped));
}

static struct {
    int calls;
    uint32_t command, stream, thread, device, code;
    aclError nested_wait;
} heard;

static void hear_exception(aclrtExceptionInfo *info)
{
    heard.calls++;
    heard.command = aclrtGetTaskIdFromExceptionInfo(info);
    heard.stream = aclrtGetStreamIdFromExceptionInfo(info);
    heard.thread = aclrtGetThreadIdFromExceptionInfo(info);
    heard.device = aclrtGetDeviceIdFromExceptionInfo(info);
    heard.code = aclrtGetErrorCodeFromExceptionInfo(info);
    heard.nested_wait = aclFinalize();
}

static void the_exception_callback_hears_each_failure(void **state)
{
    (void)state;
    assert_ok(aclrtSetExceptionInfoCallback(hear_exception));
    assert_ok(queue_failure(507035, NULL));
    assert_ok(queue_failure(507011, NULL));
    assert_int_equal(aclrtSynchronizeStream(NULL), 507035);
    assert_int_equal(heard.calls, 2);
    assert_int_equal(heard.command, 2);
    assert_int_not_equal(heard.stream, UINT32_MAX);
    assert_int_equal(heard.thread, gettid());
    assert_int_equal(heard.device, 0);
    assert_int_equal(heard.code, 507011);
    assert_int_equal(heard.nested_wait, 100000);
    assert_int_equal(aclrtGetErrorCodeFromExceptionInfo(NULL), UINT32_MAX);

    assert_ok(aclrtSetExceptionInfoCallback(NULL));
    assert_ok(queue_failure(507035, NULL));
    assert_int_equal(aclrtSynchronizeStream(NULL), 507035);
    assert_int_equal(heard.calls, 2);
}

static volatile float one = 1, three = 3, third;

static aclError divide(const sa_command *command, sa_access_set *accesses)
{
    (void)accesses;
    (void)command;
    third = one / three;
    return ACL_SUCCESS;
}

static void tasks_ignore_the_callers_rounding_mode(void **state)
{
    (void)state;
    static const sa_command_type type = {.run = divide};
    fesetround(FE_DOWNWARD);
    assert_ok(sa_command_submit(sa_command_new(&type, sizeof(sa_command), 0), NULL));
    assert_ok(aclrtSynchronizeStream(NULL));
    volatile float callers = one / three;
    bool kept = fegetround() == FE_DOWNWARD && callers == 0x1.555554p-2F;
    fesetround(FE_TONEAREST);
    assert_true(kept);
    assert_true(third == 0x1.555556p-2F);
}

typedef struct counting_command {
    sa_command command;
    atomic_int *runs;
} counting_command;

static aclError count_run(const sa_command *command, sa_access_set *accesses)
{
    (void)accesses;
    atomic_fetch_add(((const counting_command *)command)->runs, 1);
    return ACL_SUCCESS;
}

static void a_command_runs_once_for_each_submission(void **state)
{
    (void)state;
    static const sa_command_type type = {.run = count_run};
    atomic_int runs = 0;
    aclrtStream streams[] = {new_stream(), new_stream()};
    counting_command *self = sa_command_new(&type, sizeof *self, 0);
    self->runs = &runs;
    for (int i = 0; i < 100; i++)
        assert_ok(sa_command_submit(sa_retain(self), streams[i % 2]));
    sa_release(self);
    assert_ok(aclrtSynchronizeDevice());
    assert_int_equal(runs, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(a_command_runs_once_for_each_submission),
        device_test(queueing_returns_before_the_work_runs),
        device_test(work_proceeds_when_nobody_waits),
        device_test(idle_workers_stop_waking),
        device_test(a_full_queue_makes_the_caller_wait),
        device_test(destroying_waits_and_force_drops),
        device_test(stream_options_are_checked),
        device_test(streams_have_a_limit),
        device_test(the_first_failure_is_reported_once),
        device_test(a_device_reports_its_earliest_failure),
        device_test(stop_on_failure_stops_the_context),
        device_test(the_exception_callback_hears_each_failure),
        device_test(tasks_ignore_the_callers_rounding_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
