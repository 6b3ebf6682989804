// Streams as programs name, wait for and destroy them.
#pragma once

#include "runtime/queue/scheduler.h"

// Finds the stream that a program names, retained. NULL is the current context's default stream.
aclError sa_stream_find(aclrtStream handle, sa_stream **out_stream);
// The same for queueing work, for which the stream must belong to the current context.
aclError sa_stream_find_own(aclrtStream handle, sa_stream **out_stream);

// Turns a timeout in milliseconds into a deadline.
aclError sa_deadline_after(int32_t timeout, int64_t *out_deadline);

// As sa_stream_wait, for waits whose success the program learns of, and may rely on.
bool sa_stream_await(sa_stream *stream, sa_sequence sequence, int64_t deadline);

// Waits for the work queued so far, giving up on callbacks that no thread takes, and on records
// that no thread is left to queue. The latter is a failure, with a message.
aclError sa_streams_drain(sa_scope scope);
// Drains and destroys the streams. With `force`, tasks that have not started are dropped.
void sa_streams_close(sa_scope scope, bool force);
