// Graph capture. While a stream is captured, its commands are recorded and not run.
//
// Another stream joins the capture by waiting for an event that a captured stream has recorded. The
// order of the calls satisfies all such waits, so one list of commands serves the whole graph.
#pragma once

#include "acl/acl_rt.h"
#include "runtime/queue/scheduler.h"

typedef struct sa_recording {
    sa_object object;
    // Constant once the capture has ended:
    sa_command **commands; // Retained.
    size_t count, capacity;

    // Under the lock of recording.c:
    aclmdlRICaptureMode mode;
    pthread_t thread;
    uint64_t number; // From 1.
    const sa_stream *origin;
    struct sa_recording *next; // Among those that have not ended.
} sa_recording;

extern const sa_object_type sa_recording_type;

aclError sa_recording_begin(sa_stream *stream, aclmdlRICaptureMode mode);
// Gives the recording, retained.
aclError sa_recording_end(sa_stream *stream, sa_recording **out_recording);
// For a stream that is being destroyed: takes it out of any capture, and ends one that it began.
void sa_recording_abandon(sa_stream *stream);

// Records the commands of `tasks` if the stream is captured, and says so in `*out_recorded`. The
// tasks stay the caller's. Those without a command are never recorded.
aclError sa_recording_offer(sa_stream *stream, const sa_task *tasks, bool *out_recorded);

// Fails if the mode of some capture forbids this thread to copy or fill at once.
aclError sa_recording_check_synchronous(void);
