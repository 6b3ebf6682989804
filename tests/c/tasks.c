#include "tasks.h"

#include <unistd.h>

#include "base/entry.h"
#include "base/error.h"
#include "check/report.h"
#include "runtime/stream.h"

static size_t objects_before, findings_before;
static bool findings_allowed;

void allow_findings(void)
{
    findings_allowed = true;
}

int open_device(void **state)
{
    (void)state;
    objects_before = sa_object_live_count();
    findings_before = sa_findings_count();
    findings_allowed = false;
    return aclInit(NULL) | aclrtSetDevice(0);
}

int close_device(void **state)
{
    (void)state;
    assert_ok(aclrtResetDevice(0));
    assert_int_equal(sa_object_live_count(), objects_before);
    assert_ok(aclFinalize());
    assert_true(findings_allowed || sa_findings_count() == findings_before);
    return 0;
}

aclrtStream new_stream(void)
{
    aclrtStream stream = NULL;
    assert_ok(aclrtCreateStream(&stream));
    return stream;
}

aclrtEvent new_event(void)
{
    aclrtEvent event = NULL;
    assert_ok(aclrtCreateEvent(&event));
    return event;
}

void *new_device_block(size_t size)
{
    void *block = NULL;
    assert_ok(aclrtMalloc(&block, size, ACL_MEM_MALLOC_HUGE_FIRST));
    return block;
}

void *new_pinned_block(size_t size)
{
    void *block = NULL;
    assert_ok(aclrtMallocHost(&block, size));
    return block;
}

uint8_t device_byte(const void *address)
{
    uint8_t byte = 0;
    assert_ok(aclrtMemcpy(&byte, 1, address, 1, ACL_MEMCPY_DEVICE_TO_HOST));
    return byte;
}

typedef struct test_task {
    sa_command command;
    gate *gate;
    atomic_int *counter;
    aclError code;
} test_task;

static aclError run_test_task(const sa_command *command, sa_access_set *accesses)
{
    (void)accesses;
    test_task *self = (test_task *)command;
    if (self->gate) {
        sem_post(&self->gate->entered);
        sem_wait(&self->gate->opened);
    }
    if (self->counter)
        ++*self->counter;
    return self->code ? SA_FAIL(self->code, "test failure %d", self->code) : ACL_SUCCESS;
}

static aclError queue_test_task(test_task wanted, aclrtStream stream)
{
    static const sa_command_type type = {.run = run_test_task};
    SA_ENTER();
    test_task *self = sa_command_new(&type, sizeof *self, 0);
    if (!self)
        return ACL_ERROR_BAD_ALLOC;
    wanted.command = self->command;
    *self = wanted;
    return sa_command_submit(&self->command, stream);
}

void block_stream(gate *self, aclrtStream stream)
{
    sem_init(&self->entered, 0, 0);
    sem_init(&self->opened, 0, 0);
    assert_ok(queue_test_task((test_task){.gate = self}, stream));
    sem_wait(&self->entered);
}

void open_gate(gate *self)
{
    sem_post(&self->opened);
}

aclError queue_count(atomic_int *counter, aclrtStream stream)
{
    return queue_test_task((test_task){.counter = counter}, stream);
}

aclError queue_failure(aclError code, aclrtStream stream)
{
    return queue_test_task((test_task){.code = code}, stream);
}

void do_nothing(void *unused)
{
    (void)unused;
}

void on_other_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, function, argument), 0);
    pthread_join(thread, NULL);
}

void sleep_milliseconds(int milliseconds)
{
    usleep((useconds_t)milliseconds * 1000);
}
