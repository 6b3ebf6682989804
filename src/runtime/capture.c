// The exported calls that capture a stream's tasks as a graph, and run them again.
#include "base/entry.h"
#include "runtime/queue/recording.h"
#include "runtime/stream.h"

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode)
{
    SA_ENTER();
    if ((unsigned)mode > ACL_MODEL_RI_CAPTURE_MODE_RELAXED)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "mode is %d; it must be an aclmdlRICaptureMode, 0 to %d", (int)mode,
                       ACL_MODEL_RI_CAPTURE_MODE_RELAXED);
    SA_SCOPED sa_stream *self = NULL;
    SA_TRY(sa_stream_find_own(stream, &self));
    return sa_recording_begin(self, mode);
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI *modelRI)
{
    SA_ENTER();
    SA_REQUIRE(modelRI);
    SA_SCOPED sa_stream *self = NULL;
    SA_TRY(sa_stream_find(stream, &self));
    sa_recording *recording;
    SA_TRY(sa_recording_end(self, &recording));
    aclmdlRI handle = sa_handle_open(recording);
    if (!handle)
        return ACL_ERROR_BAD_ALLOC;
    *modelRI = handle;
    return ACL_SUCCESS;
}

// A graph keeps its blocks, so it still runs after they are freed. A chip's does not.
static void report_freed_blocks(const sa_command *command)
{
    for (size_t i = 0; i < command->span_count; i++) {
        const sa_span *span = &command->spans[i];
        bool freed;
        SA_SCOPED sa_block *block = span->block ? sa_memory_find(span->address, &freed) : NULL;
        if (span->block && (!block || sa_span_room(span) < span->size))
            sa_memory_misuse(SA_MISUSE_FREED, span->name, span->address);
    }
}

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream)
{
    SA_ENTER();
    SA_SCOPED sa_recording *self = sa_handle_get(modelRI, &sa_recording_type, "modelRI");
    if (!self)
        return sa_handle_error(modelRI);
    sa_task *tasks = NULL, **link = &tasks;
    for (size_t i = 0; i < self->count; link = &(*link)->next, i++) {
        if (sa_check_on())
            report_freed_blocks(self->commands[i]);
        if (!(*link = sa_task_new(sa_retain(self->commands[i])))) {
            sa_task_free(tasks);
            return ACL_ERROR_BAD_ALLOC;
        }
    }
    return sa_task_submit(tasks ? tasks : sa_task_new(NULL), stream);
}

aclError aclmdlRIDestroy(aclmdlRI modelRI)
{
    SA_ENTER();
    return sa_handle_destroy(modelRI, &sa_recording_type, "modelRI");
}
