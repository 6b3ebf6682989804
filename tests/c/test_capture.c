// Graph capture, and host functions.
#include "aclnnop/aclnn_add.h"
#include "support.h"

#include <pthread.h>

enum { INVALID = ACL_ERROR_INVALID_PARAM, FORBIDDEN = ACL_ERROR_RT_FEATURE_NOT_SUPPORT };

static aclrtContext context;
static aclrtStream streams[2];
static int32_t *counter; // In device memory.

static int set_up(void **state)
{
    (void)state;
    return aclrtCreateContext(&context, 0) | aclrtCreateStream(&streams[0]) |
           aclrtCreateStream(&streams[1]) | aclrtMalloc((void **)&counter, 4, 0) |
           aclrtMemset(counter, 4, 0, 4);
}

static int tear_down(void **state)
{
    (void)state;
    return aclrtFree(counter) | aclrtDestroyStream(streams[0]) | aclrtDestroyStream(streams[1]) |
           aclrtDestroyContext(context);
}

// The tensor, the scalars and the executor are gone before the task runs.
static void queue_add(int32_t amount, aclrtStream stream)
{
    aclTensor *tensor =
        aclCreateTensor(NULL, 0, ACL_INT32, NULL, 0, ACL_FORMAT_ND, NULL, 0, counter);
    aclScalar *other = aclCreateScalar(&amount, ACL_INT32),
              *one = aclCreateScalar(&(int32_t){1}, ACL_INT32);
    uint64_t size;
    aclOpExecutor *executor;
    assert_ok(aclnnInplaceAddsGetWorkspaceSize(tensor, other, one, &size, &executor));
    assert_ok(aclnnInplaceAdds(NULL, 0, executor, stream));
    assert_ok(aclDestroyTensor(tensor) | aclDestroyScalar(other) | aclDestroyScalar(one));
}

static int32_t count(void)
{
    int32_t value;
    assert_ok(aclrtSynchronizeDevice());
    assert_ok(aclrtMemcpy(&value, 4, counter, 4, ACL_MEMCPY_DEVICE_TO_HOST));
    return value;
}

static void tasks_are_recorded_and_run_at_each_replay(void **state)
{
    (void)state;
    aclmdlRI graph;
    aclrtEvent event;
    assert_ok(aclrtCreateEvent(&event));
    assert_ok(aclmdlRICaptureBegin(streams[0], ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    queue_add(1, streams[0]);
    assert_ok(aclrtRecordEvent(event, streams[0]) | aclrtStreamWaitEvent(streams[1], event));
    queue_add(10, streams[1]); // That stream has joined the capture.
    assert_ok(aclrtRecordEvent(event, streams[1]) | aclrtStreamWaitEvent(streams[0], event));
    assert_ok(aclmdlRICaptureEnd(streams[0], &graph));
    assert_int_equal(count(), 0);
    for (size_t i = 0; i < 3; i++)
        assert_ok(aclmdlRIExecuteAsync(graph, streams[1]));
    assert_ok(aclmdlRIDestroy(graph) | aclrtDestroyEvent(event));
    assert_int_equal(count(), 33);
}

static void *fill_on_another_thread(void *status)
{
    aclrtSetCurrentContext(context);
    *(aclError *)status = aclrtMemset(counter, 4, 0, 4);
    return NULL;
}

static void the_mode_says_which_threads_may_copy(void **state)
{
    (void)state;
    for (aclmdlRICaptureMode mode = 0; mode <= ACL_MODEL_RI_CAPTURE_MODE_RELAXED; mode++) {
        aclmdlRI graph;
        aclError other;
        pthread_t thread;
        assert_fails(aclmdlRICaptureEnd(streams[0], &graph), INVALID, "has begun no capture");
        assert_ok(aclmdlRICaptureBegin(streams[0], mode));
        assert_fails(aclmdlRICaptureBegin(streams[0], mode), INVALID, "already");
        assert_int_equal(aclrtMemset(counter, 4, 0, 4),
                         mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED ? 0 : FORBIDDEN);
        assert_ok(pthread_create(&thread, NULL, fill_on_another_thread, &other) |
                  pthread_join(thread, NULL));
        assert_int_equal(other, mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL ? FORBIDDEN : 0);
        assert_ok(aclmdlRICaptureEnd(streams[0], &graph));
        assert_ok(aclmdlRIExecuteAsync(graph, streams[0]) | aclmdlRIDestroy(graph));
    }
}

typedef struct visit {
    int32_t *pinned, seen;
    pthread_t thread;
} visit;

static void look_and_change(void *argument)
{
    visit *self = argument;
    self->seen = *self->pinned;
    *self->pinned = 100;
    self->thread = pthread_self();
}

static void a_host_function_runs_in_order_on_another_thread(void **state)
{
    (void)state;
    visit self;
    assert_ok(aclrtMallocHost((void **)&self.pinned, 4));
    queue_add(5, streams[0]);
    assert_ok(aclrtMemcpyAsync(self.pinned, 4, counter, 4, ACL_MEMCPY_DEVICE_TO_HOST, streams[0]));
    assert_ok(aclrtLaunchHostFunc(streams[0], look_and_change, &self));
    assert_ok(aclrtMemcpyAsync(counter, 4, self.pinned, 4, ACL_MEMCPY_HOST_TO_DEVICE, streams[0]));
    assert_int_equal(count(), 100);
    assert_int_equal(self.seen, 5);
    assert_false(pthread_equal(self.thread, pthread_self()));
    assert_fails(aclrtLaunchHostFunc(streams[0], NULL, NULL), INVALID, "fn");
    assert_ok(aclrtFreeHost(self.pinned));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(tasks_are_recorded_and_run_at_each_replay),
                                       TEST(the_mode_says_which_threads_may_copy),
                                       TEST(a_host_function_runs_in_order_on_another_thread)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
