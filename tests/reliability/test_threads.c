// Sixteen threads share a context, streams, an event, a model and a channel. Each checks its own
// results; ThreadSanitizer checks the rest (make test-threads).
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/object.h"
#include "check/check.h"
#include "scenario.h"
#include "support.h"
#include "video_trip.h"

enum { THREADS = 16, ROUNDS = 30 };

typedef struct runner {
    pthread_t thread;
    uint64_t seed;
    aclError (*work)(uint64_t *seed);
    aclError status;
} runner;

static scenario shared;

static void *run_on_thread(void *argument)
{
    runner *self = argument;
    self->status = aclrtSetCurrentContext(shared.context);
    for (int round = 0; round < ROUNDS && self->status == ACL_SUCCESS; round++)
        self->status = self->work(&self->seed);
    return NULL;
}

static void run_on_all_threads(aclError (*work)(uint64_t *))
{
    shared = (scenario){0};
    assert_ok(begin_scenario(&shared));
    runner all[THREADS];
    for (int i = 0; i < THREADS; i++) {
        all[i] = (runner){.seed = (uint64_t)i, .work = work};
        assert_int_equal(pthread_create(&all[i].thread, NULL, run_on_thread, &all[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(all[i].thread, NULL);
    for (int i = 0; i < THREADS; i++)
        assert_ok(all[i].status);
    end_scenario(&shared);
    assert_int_equal(sa_object_live_count(), 0);
}

static aclError run_any_step(uint64_t *seed)
{
    uint64_t choice = next_random(seed);
    return run_steps(&shared, (choice >> 8) % STEP_COUNT, (uint8_t)choice);
}

static void threads_share_every_kind_of_object(void **state)
{
    (void)state;
    run_on_all_threads(run_any_step);
}

static aclError run_alone(uint64_t *seed)
{
    scenario own = {0};
    SA_TRY(aclrtSetDevice(0));
    aclError status = begin_scenario(&own);
    if (status == ACL_SUCCESS)
        status = run_steps(&own, next_random(seed) % STEP_COUNT, 7);
    end_scenario(&own);
    return status | aclrtResetDevice(0);
}

static void threads_come_and_go_with_their_own_objects(void **state)
{
    (void)state;
    run_on_all_threads(run_alone);
}

static _Atomic aclrtStream contested;

// Each thread replaces the stream that the others are using.
static aclError use_and_replace_stream(uint64_t *seed)
{
    for (int i = 0; i < 20; i++) {
        aclError status = i % 4 == 0   ? aclrtSynchronizeStream(contested)
                          : i % 4 == 1 ? aclrtStreamWaitEvent(contested, shared.event)
                          : i % 4 == 2 ? aclrtRecordEvent(shared.event, contested)
                                       : aclrtSynchronizeDevice();
        if (status != ACL_SUCCESS && status != ACL_ERROR_RT_INVALID_HANDLE)
            return status;
    }
    aclrtStream fresh;
    SA_TRY(aclrtCreateStream(&fresh));
    aclrtStream old = atomic_exchange(&contested, fresh);
    return !old                    ? ACL_SUCCESS
           : next_random(seed) % 2 ? aclrtDestroyStream(old)
                                   : aclrtDestroyStreamForce(old);
}

static void a_stream_is_destroyed_under_its_users(void **state)
{
    (void)state;
    if (sa_check_on())
        skip(); // It uses destroyed streams on purpose.
    run_on_all_threads(use_and_replace_stream);
}

static callback_thread servers[4];

static void *run_video_channels(void *number)
{
    aclError status = aclrtSetDevice(0);
    status =
        status ? status : encode_and_decode(&servers[(size_t)number % 4], 100 + (size_t)number, 50);
    return (void *)(intptr_t)(status | aclrtResetDevice(0));
}

static void sixteen_video_channels_of_each_kind_run_at_once(void **state)
{
    (void)state;
    pthread_t senders[16];
    for (size_t i = 0; i < 16; i++) {
        if (i < 4)
            start_callback_thread(&servers[i]);
        assert_int_equal(pthread_create(&senders[i], NULL, run_video_channels, (void *)i), 0);
    }
    for (size_t i = 0; i < 16; i++) {
        void *status;
        pthread_join(senders[i], &status);
        assert_null(status);
    }
    for (size_t i = 0; i < 4; i++)
        stop_callback_thread(&servers[i]);
    assert_int_equal(sa_object_live_count(), 0);
}

int main(void)
{
    setenv("SOFTACL_THREADS", "4", 1);
    setenv("ASCEND_GLOBAL_LOG_LEVEL", "4", 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_every_kind_of_object),
        cmocka_unit_test(threads_come_and_go_with_their_own_objects),
        cmocka_unit_test(a_stream_is_destroyed_under_its_users),
        cmocka_unit_test(sixteen_video_channels_of_each_kind_run_at_once),
    };
    enter_temporary_folder();
    int failures = convert_model() + aclInit(NULL);
    failures += cmocka_run_group_tests(tests, NULL, NULL);
    leave_temporary_folder();
    return failures;
}
