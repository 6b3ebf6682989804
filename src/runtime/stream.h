// Streams as programs name, wait for and destroy them.
#pragma once

#include "runtime/queue/scheduler.h"

// Finds the stream that a program names, retained. NULL is the current context's default stream.
aclError sa_stream_find(aclrtStream handle, sa_stream **out_stream);
// The same for queueing work, for which the stream must belong to the current context.
aclError sa_stream_find_own(aclrtStream handle, sa_stream **out_stream);

// Queues the task on the stream that the program passed, or on the default stream for NULL. Fails
// with the runtime's codes if there is no current context or the stream cannot take work. It owns
// `task` even on failure, so callers have nothing to undo. A NULL task is ACL_ERROR_BAD_ALLOC.
aclError sa_task_submit(sa_task *task, aclrtStream stream);
// The same for a stream that has been found.
aclError sa_stream_submit(sa_stream *stream, sa_task *tasks);
// The same for a new task of the command, whose reference it takes over.
aclError sa_command_submit(sa_command *command, aclrtStream stream);
// The same, but returns only when it has run. Its failure is left to the synchronisation.
aclError sa_command_submit_and_wait(sa_command *command, aclrtStream stream);

// As sa_stream_wait, for waits whose success the program learns of, and may rely on.
bool sa_stream_await(sa_stream *stream, sa_sequence sequence, int64_t deadline);

// The queue of the stream's callbacks, retained; NULL unless a thread serves them.
struct sa_callback_queue *sa_stream_callbacks(sa_stream *stream);
// Ends that service, if there is one and `thread` is NULL or its thread. Callbacks that have not
// started are dropped.
bool sa_stream_unsubscribe(sa_stream *stream, const uint64_t *thread);

// Waits for the work queued so far, giving up on callbacks that no thread takes, and on records
// that no thread is left to queue. The latter is a failure, with a message.
aclError sa_streams_drain(sa_scope scope);
// Waits for the tasks that use these lent or mapped bytes. Work may be bound to another loan of the
// same bytes, so they are found by address. Fails only in a callback that a stream waits for.
aclError sa_streams_wait_for_users(const void *address, size_t size);
// Drains and destroys the streams. With `force`, tasks that have not started are dropped.
void sa_streams_close(sa_scope scope, bool force);
