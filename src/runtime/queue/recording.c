#include "runtime/queue/recording.h"

#include "base/resource.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // Also guards each stream's `recording`.
static sa_recording *_Atomic unfinished;                 // Each is retained.

static void finalize(void *object)
{
    sa_recording *self = object;
    for (size_t i = 0; i < self->count; i++)
        sa_release(self->commands[i]);
    sa_free(self->commands);
}

const sa_object_type sa_recording_type = {.name = "aclmdlRI", .finalize = finalize};

// The lock is held. A stream names a capture by its number, so one that has joined it need not be
// told when it ends.
static sa_recording *find(uint64_t number)
{
    sa_recording *found = number ? unfinished : NULL;
    while (found && found->number != number)
        found = found->next;
    return found;
}

// The lock is held.
static void finish(sa_recording *self)
{
    if (unfinished == self)
        unfinished = self->next;
    for (sa_recording *other = unfinished; other; other = other->next)
        if (other->next == self)
            other->next = self->next;
}

aclError sa_recording_begin(sa_stream *stream, aclmdlRICaptureMode mode)
{
    static uint64_t recordings_ever;
    sa_recording *self = sa_object_new(&sa_recording_type, sizeof *self);
    if (!self)
        return ACL_ERROR_BAD_ALLOC;
    self->mode = mode;
    self->thread = pthread_self();
    self->origin = stream;
    pthread_mutex_lock(&lock);
    const bool is_captured = find(stream->recording) != NULL;
    if (!is_captured) {
        stream->recording = self->number = ++recordings_ever;
        self->next = unfinished;
        unfinished = self;
    }
    pthread_mutex_unlock(&lock);
    if (!is_captured)
        return ACL_SUCCESS;
    sa_release(self);
    return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                   "stream (%p) is being captured already; aclmdlRICaptureEnd must come first",
                   stream->handle);
}

aclError sa_recording_end(sa_stream *stream, sa_recording **out_recording)
{
    pthread_mutex_lock(&lock);
    sa_recording *self = find(stream->recording);
    aclError status = ACL_SUCCESS;
    if (!self || self->origin != stream)
        status = SA_FAIL(
            ACL_ERROR_INVALID_PARAM,
            "stream (%p) has begun no capture; it must be one that aclmdlRICaptureBegin was given",
            stream->handle);
    else if (self->mode != ACL_MODEL_RI_CAPTURE_MODE_RELAXED &&
             !pthread_equal(self->thread, pthread_self()))
        status = SA_FAIL(ACL_ERROR_INVALID_PARAM,
                         "another thread began the capture of stream (%p), in mode %d; unless that "
                         "is ACL_MODEL_RI_CAPTURE_MODE_RELAXED, the same thread must end it",
                         stream->handle, (int)self->mode);
    else
        finish(*out_recording = self);
    pthread_mutex_unlock(&lock);
    return status;
}

void sa_recording_abandon(sa_stream *stream)
{
    pthread_mutex_lock(&lock);
    sa_recording *self = find(stream->recording);
    const bool ends = self && self->origin == stream;
    if (ends)
        finish(self);
    pthread_mutex_unlock(&lock);
    if (ends)
        sa_release(self);
}

static aclError check_replayable(const sa_command *command)
{
    if (command->type->runs_once)
        return SA_UNSUPPORTED(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                              "the stream is being captured, and softacl cannot record this call; "
                              "make it outside the capture");
    for (size_t i = 0; i < command->span_count; i++)
        if (command->spans[i].block && command->spans[i].block->kind == SA_BLOCK_LENT)
            return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                           "%s is lent memory, and the stream is being captured; a graph could "
                           "outlive the loan, so it must be memory from aclrtMalloc",
                           command->spans[i].name);
    return ACL_SUCCESS;
}

// The lock is held. It records all of the tasks or none.
static aclError record(sa_recording *self, const sa_task *tasks)
{
    size_t count = 0;
    for (const sa_task *task = tasks; task && task->command; task = task->next, count++)
        SA_TRY(check_replayable(task->command));
    sa_command **grown =
        sa_grow(self->commands, &self->capacity, self->count + count, sizeof(sa_command *));
    if (!grown)
        return SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is no memory to record the task");
    self->commands = grown;
    for (const sa_task *task = tasks; task && task->command; task = task->next)
        self->commands[self->count++] = sa_retain(task->command);
    return ACL_SUCCESS;
}

aclError sa_recording_offer(sa_stream *stream, const sa_task *tasks, bool *out_recorded)
{
    *out_recorded = false;
    if (!unfinished)
        return ACL_SUCCESS;
    pthread_mutex_lock(&lock);
    sa_recording *self = find(stream->recording);
    if (!self && tasks->after && find(tasks->after->recording))
        stream->recording = tasks->after->recording;
    if (self && tasks->done)
        tasks->done->recording = self->number;
    *out_recorded = self && tasks->command;
    aclError status = *out_recorded ? record(self, tasks) : ACL_SUCCESS;
    pthread_mutex_unlock(&lock);
    return status;
}

aclError sa_recording_check_synchronous(void)
{
    if (!unfinished)
        return ACL_SUCCESS;
    pthread_mutex_lock(&lock);
    const sa_recording *self = unfinished;
    while (self && self->mode != ACL_MODEL_RI_CAPTURE_MODE_GLOBAL &&
           (self->mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED ||
            !pthread_equal(self->thread, pthread_self())))
        self = self->next;
    const char *mode = !self                                            ? NULL
                       : self->mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL ? "GLOBAL"
                                                                        : "THREAD_LOCAL";
    pthread_mutex_unlock(&lock);
    if (mode)
        return SA_FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                       "a stream is being captured in ACL_MODEL_RI_CAPTURE_MODE_%s, which forbids "
                       "synchronous copies and fills, and those of pageable memory; queue it with "
                       "device or pinned memory, or capture in ACL_MODEL_RI_CAPTURE_MODE_RELAXED",
                       mode);
    return ACL_SUCCESS;
}
