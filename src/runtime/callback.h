// Callbacks, as far as destroying a stream concerns them.
#pragma once

#include "runtime/queue/scheduler.h"

// Returns false if `deadline` passes while the stream has a callback that no thread has taken.
bool sa_callbacks_wait_taken(sa_stream *stream, int64_t deadline);

// Drops, with a warning, the callbacks of the scope's streams whose thread has been neither in
// aclrtProcessReport nor in a callback for a second.
void sa_callbacks_drop_stale(sa_scope scope);

// Ends the stream's pairing, if it has one, and drops the callbacks that have not started.
void sa_callbacks_unsubscribe(sa_stream *stream);
