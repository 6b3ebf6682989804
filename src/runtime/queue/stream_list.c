#include "runtime/queue/stream_list.h"

#include "base/clock.h"

enum { MAX_STREAMS = 1 << 14 };

pthread_mutex_t sa_streams_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static sa_stream *first_stream, *last_stream;
static uint32_t stream_count, streams_ever;

sa_stream *sa_streams_first(void)
{
    return first_stream;
}

static void finalize_stream(void *object)
{
    sa_stream *stream = object;
    pthread_cond_destroy(&stream->progressed);
    pthread_cond_destroy(&stream->worker.wake);
    sa_release(stream->context);
}

const sa_object_type sa_stream_type = {.name = "aclrtStream", .finalize = finalize_stream};

static atomic_size_t created[SA_MAX_DEVICES];

size_t sa_streams_created_on(int32_t device)
{
    return created[device];
}

static aclError list_stream(sa_stream *stream)
{
    aclError status = ACL_SUCCESS;
    pthread_mutex_lock(&sa_streams_lock);
    if (stream->context->closed) {
        status = SA_FAIL(ACL_ERROR_RT_CONTEXT_NULL, "the current context is being destroyed");
    } else if (stream_count == MAX_STREAMS) {
        status = SA_FAIL(ACL_ERROR_RT_NO_STREAM_RESOURCE,
                         "%d streams exist, which is the limit; destroy some", MAX_STREAMS);
    } else {
        stream->id = streams_ever++;
        stream->listed = true;
        stream->previous = last_stream;
        *(last_stream ? &last_stream->next : &first_stream) = sa_retain(stream);
        last_stream = stream;
        stream_count++;
        created[stream->context->device] += stream->handle != NULL;
    }
    pthread_mutex_unlock(&sa_streams_lock);
    return status;
}

aclError sa_stream_open(sa_context *context, bool has_handle, sa_stream **out_stream)
{
    sa_stream *stream = sa_object_new(&sa_stream_type, sizeof *stream);
    if (!stream)
        return ACL_ERROR_BAD_ALLOC;
    stream->context = sa_retain(context);
    sa_cond_init(&stream->progressed);
    sa_cond_init(&stream->worker.wake);
    if (has_handle)
        stream->handle = sa_handle_open(sa_retain(stream));
    aclError status = has_handle && !stream->handle ? ACL_ERROR_BAD_ALLOC : list_stream(stream);
    if (status == ACL_SUCCESS) {
        *out_stream = stream;
    } else {
        sa_handle_close(stream->handle, &sa_stream_type, NULL);
        sa_release(stream);
    }
    return status;
}

void sa_stream_retire(sa_stream *stream)
{
    pthread_mutex_lock(&sa_streams_lock);
    bool was_listed = stream->listed;
    if (was_listed) {
        *(stream->previous ? &stream->previous->next : &first_stream) = stream->next;
        *(stream->next ? &stream->next->previous : &last_stream) = stream->previous;
        stream_count--;
        created[stream->context->device] -= stream->handle != NULL;
        stream->listed = false;
        sa_release(stream->upstream.stream); // Two streams may name each other.
        stream->upstream.stream = NULL;
        pthread_cond_signal(&stream->worker.wake);
    }
    pthread_mutex_unlock(&sa_streams_lock);
    if (!was_listed)
        return;
    if (stream->worker.started)
        pthread_join(stream->worker.thread, NULL);
    sa_release(stream);
}

bool sa_scope_holds(sa_scope scope, const sa_stream *stream)
{
    if (scope.stream)
        return stream == scope.stream;
    return !scope.context || stream->context == scope.context;
}

sa_stream *sa_scope_next(sa_scope scope, sa_stream *stream)
{
    sa_stream *next = NULL;
    if (scope.stream) {
        next = stream ? NULL : sa_retain(scope.stream);
    } else {
        pthread_mutex_lock(&sa_streams_lock);
        next = stream && stream->listed ? stream->next : first_stream;
        while (next && (!sa_scope_holds(scope, next) || (stream && next->id <= stream->id)))
            next = next->next;
        sa_retain(next);
        pthread_mutex_unlock(&sa_streams_lock);
    }
    sa_release(stream);
    return next;
}
