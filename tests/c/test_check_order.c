// Checked mode against a brute-force model of happens-before, on seeded multi-stream programs.
// Every call must get a finding exactly when the model says that it races.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "check/report.h"
#include "tasks.h"

enum { PROGRAMS = 1500, STEPS = 48, STREAMS = 3, EVENTS = 2, BYTES = 96 };

typedef struct bytes {
    size_t start, size;
} bytes;

// Each step is a node of the graph. Sets of steps are bit masks.
typedef struct step {
    uint64_t before; // All that happens before it, itself included.
    bytes read, written;
} step;

typedef struct program {
    uint64_t seed;
    aclrtStream streams[STREAMS];
    aclrtEvent events[EVENTS];
    uint8_t *memory;

    step steps[STEPS];
    int count;
    uint64_t host, on_stream[STREAMS], recorded[EVENTS];
} program;

static size_t pick(program *self, size_t choices)
{
    return next_random(&self->seed) % choices;
}

static bytes pick_bytes(program *self)
{
    size_t size = 1 + pick(self, 16);
    return (bytes){pick(self, BYTES - size + 1), size};
}

static bool meet(bytes a, bytes b)
{
    return a.size && b.size && a.start < b.start + b.size && b.start < a.start + a.size;
}

// Adds a step to a timeline, and returns whether it races with an earlier one.
static bool add_step(program *self, uint64_t *timeline, bytes read, bytes written)
{
    *timeline |= self->host | UINT64_C(1) << self->count;
    self->steps[self->count] = (step){*timeline, read, written};
    bool races = false;
    for (int i = 0; i < self->count; i++) {
        const step *other = &self->steps[i];
        races |=
            !(*timeline >> i & 1) && (meet(other->written, read) || meet(other->written, written) ||
                                      meet(other->read, written));
    }
    self->count++;
    return races;
}

static bool touch_memory(program *self)
{
    size_t stream = pick(self, STREAMS);
    bytes a = pick_bytes(self), b = {pick(self, BYTES - a.size + 1), a.size}, none = {0};
    uint8_t *at_a = self->memory + a.start, *at_b = self->memory + b.start, host[BYTES];
    switch (pick(self, 7)) {
    case 0:
        assert_ok(aclrtMemcpy(host, BYTES, at_a, a.size, ACL_MEMCPY_DEVICE_TO_HOST));
        return add_step(self, &self->host, a, none);
    case 1:
        assert_ok(aclrtMemset(at_a, a.size, 1, a.size));
        return add_step(self, &self->host, none, a);
    case 2: // To unpinned memory, so it returns only when the stream has got there.
        assert_ok(aclrtMemcpyAsync(host, BYTES, at_a, a.size, ACL_MEMCPY_DEVICE_TO_HOST,
                                   self->streams[stream]));
        bool races = add_step(self, &self->on_stream[stream], a, none);
        self->host |= self->on_stream[stream];
        return races;
    case 3:
    case 4:
        assert_ok(aclrtMemsetAsync(at_a, a.size, 2, a.size, self->streams[stream]));
        return add_step(self, &self->on_stream[stream], none, a);
    default:
        assert_ok(aclrtMemcpyAsync(at_b, a.size, at_a, a.size, ACL_MEMCPY_DEVICE_TO_DEVICE,
                                   self->streams[stream]));
        return add_step(self, &self->on_stream[stream], a, b);
    }
}

static void wait_for_stream(program *self, size_t index)
{
    aclrtStream stream = self->streams[index];
    aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY;
    size_t way = pick(self, 3);
    if (way == 0)
        assert_ok(aclrtSynchronizeStream(stream));
    while (way == 1 && status != ACL_STREAM_STATUS_COMPLETE)
        assert_ok(aclrtStreamQuery(stream, &status));
    if (way == 2) {
        assert_ok(aclrtLaunchCallback(do_nothing, NULL, pick(self, 2), stream));
        assert_ok(aclrtProcessReport(-1));
    }
    self->host |= self->on_stream[index];
}

static void order_something(program *self)
{
    size_t stream = pick(self, STREAMS), event = pick(self, EVENTS), choice = pick(self, 20);
    if (choice < 7) {
        assert_ok(aclrtRecordEvent(self->events[event], self->streams[stream]));
        self->recorded[event] = self->on_stream[stream];
    } else if (choice < 14) {
        assert_ok(aclrtStreamWaitEvent(self->streams[stream], self->events[event]));
        self->on_stream[stream] |= self->recorded[event];
    } else if (choice < 16) {
        assert_ok(aclrtSynchronizeEvent(self->events[event]));
        self->host |= self->recorded[event];
    } else if (choice < 19) {
        wait_for_stream(self, stream);
    } else {
        assert_ok(aclrtResetEvent(self->events[event], self->streams[stream]));
        self->recorded[event] = 0;
    }
}

static void run_program(program *self, int verdicts[2])
{
    uint64_t seed = self->seed;
    for (int i = 0; i < EVENTS; i++)
        self->events[i] = new_event();
    while (self->count < STEPS) {
        while (pick(self, 2))
            order_something(self);
        size_t before = sa_findings_count();
        bool races = touch_memory(self);
        if (races != (sa_findings_count() > before))
            fail_msg("seed %d, step %d: the model says %d", (int)seed, self->count, races);
        verdicts[races]++;
    }
    assert_ok(aclrtSynchronizeDevice());
    for (int i = 0; i < EVENTS; i++)
        assert_ok(aclrtDestroyEvent(self->events[i]));
}

static void findings_agree_with_the_model(void **state)
{
    (void)state;
    allow_findings();
    program blank = {.memory = new_device_block(BYTES)};
    for (int i = 0; i < STREAMS; i++) {
        blank.streams[i] = new_stream();
        assert_ok(aclrtSubscribeReport((uint64_t)pthread_self(), blank.streams[i]));
    }
    int verdicts[2] = {0};
    for (blank.seed = 0; blank.seed < PROGRAMS; blank.seed++) {
        program each = blank;
        run_program(&each, verdicts);
    }
    // Both directions were put to the test.
    assert_true(verdicts[false] > PROGRAMS * STEPS / 5 && verdicts[true] > PROGRAMS * STEPS / 5);
    assert_ok(aclrtFree(blank.memory));
}

int main(void)
{
    setenv("SOFTACL_CHECK", "warn", 1);
    const struct CMUnitTest tests[] = {device_test(findings_agree_with_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
