// Fixtures and stand-in tasks for tests of the runtime.
#pragma once

#include <semaphore.h>
#include <stdatomic.h>

#include "support.h"

// A cmocka test that has device 0 open, and must leave no object behind. In checked mode it
// must cause no finding, unless it says that it makes mistakes on purpose.
#define device_test(name) cmocka_unit_test_setup_teardown(name, open_device, close_device)
int open_device(void **state);
int close_device(void **state);
void allow_findings(void);

aclrtStream new_stream(void);
aclrtEvent new_event(void);
void *new_device_block(size_t size);
void *new_pinned_block(size_t size);
// The byte at a device address, read as a program would.
uint8_t device_byte(const void *address);

// A task that occupies its stream until the test lets it go.
typedef struct gate {
    sem_t entered, opened;
} gate;

// Returns once the task is running, so the stream must have nothing else to wait for.
void block_stream(gate *self, aclrtStream stream);
void open_gate(gate *self);

// Queues a task that adds 1 to `counter`, or one that fails with `code` and "test failure CODE".
aclError queue_count(atomic_int *counter, aclrtStream stream);
aclError queue_failure(aclError code, aclrtStream stream);

void do_nothing(void *unused); // A callback.

// Runs `function` on a new thread, and waits for it.
void on_other_thread(void *(*function)(void *), void *argument);
void sleep_milliseconds(int milliseconds);
