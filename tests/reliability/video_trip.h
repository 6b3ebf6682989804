// Frames that are encoded and decoded again, as one more step of the scenario's kind.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "scenario.h"

enum { FRAME_FAILED = -3 }; // A frame's RetCode has reported a failure.

typedef struct callback_thread {
    pthread_t id;
    atomic_bool done;
} callback_thread;

void start_callback_thread(callback_thread *self);
void stop_callback_thread(callback_thread *self);

// Needs a current context. `value` is the pictures' level, and the decoding channel's ID.
aclError encode_and_decode(const callback_thread *thread, uint8_t value, size_t frames);
