#include "dvpp/video/channel.h"

#include "dvpp/profile.h"

enum { MOST_QUEUED_CALLBACKS = 32 };

aclError sa_video_channel_open(sa_video_channel *self, uint64_t thread, sa_any_function function,
                               acldvppStreamFormat type)
{
    SA_SCOPED sa_context *context = NULL;
    SA_TRY(sa_context_current(&context));
    if (!function || !thread)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "channelDesc has no %s; set it first",
                       function ? "ThreadId, the pthread_t that calls aclrtProcessReport"
                                : "Callback");
    if ((unsigned)type > H264_HIGH_LEVEL)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "channelDesc has EnType %u; it must be 0 for H.265, or 1 to 3 for H.264",
                       (unsigned)type);
    if (sa_settings_get()->family == SA_FAMILY_950)
        sa_check_chip_limit("%s has no aclvdec or aclvenc calls", sa_dvpp_chip());
    self->function = function;
    SA_TRY(sa_callback_queue_open(thread, context, NULL, &self->queue));
    sa_retain(self->queue); // Sends on other threads may still use it after it is closed.
    return ACL_SUCCESS;
}

void sa_video_channel_close(sa_video_channel *self)
{
    self->destroyed = true;
    if (self->queue && !atomic_exchange(&self->closed, true))
        sa_callback_queue_close(self->queue);
}

void sa_video_channel_release(sa_video_channel *self)
{
    sa_video_channel_close(self);
    sa_release(self->queue);
}

// Puts `channel` in the place of `expected`.
static bool exchange(sa_video_desc *desc, const sa_video_channel *expected,
                     sa_video_channel *channel)
{
    sa_lock(desc);
    const bool matches = desc->channel == expected;
    if (matches)
        desc->channel = sa_retain(channel);
    sa_unlock(desc);
    return matches;
}

aclError sa_video_attach_channel(const void *channelDesc, const sa_object_type *type,
                                 sa_video_channel *channel)
{
    SA_SCOPED sa_video_desc *desc = sa_handle_get(channelDesc, type, "channelDesc");
    if (!desc)
        return ACL_ERROR_INVALID_PARAM;
    if (!exchange(desc, NULL, channel))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "channelDesc has a channel; destroy that first");
    return ACL_SUCCESS;
}

aclError sa_video_require_no_channel(const void *channelDesc, const sa_object_type *type)
{
    return sa_video_attach_channel(channelDesc, type, NULL);
}

static aclError refuse_absent(void)
{
    return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                   "channelDesc has no channel: it is not created yet, or is destroyed");
}

void *sa_video_channel_of(const void *channelDesc, const sa_object_type *type)
{
    SA_SCOPED sa_video_desc *desc = sa_handle_get(channelDesc, type, "channelDesc");
    if (!desc)
        return NULL;
    sa_lock(desc);
    sa_video_channel *channel = sa_retain(desc->channel);
    sa_unlock(desc);
    if (!channel)
        refuse_absent();
    return channel;
}

static bool is_callback_thread(const sa_video_channel *self)
{
    return self->queue->thread == (uint64_t)pthread_self();
}

static aclError require_other_thread(const sa_video_channel *self)
{
    if (!is_callback_thread(self))
        return ACL_SUCCESS;
    static const char what[] = "this is the channel's callback thread, which would wait for itself";
    sa_check_finding(SA_VIDEO_CALLBACK,
                     "a chip deadlocks; end the stream and destroy the channel on another thread",
                     "%s", what);
    return SA_FAIL(ACL_ERROR_INVALID_PARAM, "%s; make this call on another thread", what);
}

static aclError finish_stream(sa_video_channel *self, bool destroys)
{
    sa_lock(self);
    const bool was_destroyed = self->destroyed;
    if (destroys)
        self->destroyed = true;
    if (!was_destroyed)
        self->end_stream(self);
    sa_unlock(self);
    return was_destroyed ? refuse_absent() : sa_callback_queue_wait_for_all(self->queue);
}

aclError sa_video_end_stream(sa_video_channel *self, void *user)
{
    SA_TRY(require_other_thread(self));
    SA_TRY(finish_stream(self, false));
    sa_callback_note_dropped(self->function, user);
    return ACL_SUCCESS;
}

// The description keeps its channel until the last callback has returned.
aclError sa_video_destroy_channel(const void *channelDesc, const sa_object_type *type)
{
    SA_SCOPED sa_video_desc *desc = sa_handle_get(channelDesc, type, NULL);
    SA_SCOPED sa_video_channel *self = sa_video_channel_of(channelDesc, type);
    if (!desc || !self)
        return ACL_ERROR_INVALID_PARAM;
    SA_TRY(require_other_thread(self));
    const aclError status = finish_stream(self, true);
    if (status == ACL_ERROR_INVALID_PARAM) // Another thread is destroying it.
        return status;
    sa_video_channel_close(self);
    if (exchange(desc, self, NULL))
        sa_release(self);
    return status;
}

aclError sa_video_destroy_desc(const void *channelDesc, const sa_object_type *type)
{
    if (!channelDesc)
        return ACL_SUCCESS;
    SA_TRY(sa_video_require_no_channel(channelDesc, type));
    return sa_handle_close(channelDesc, type, "channelDesc") ? ACL_SUCCESS
                                                             : ACL_ERROR_INVALID_PARAM;
}

sa_callback *sa_video_send_new(sa_video_channel *channel, const sa_object_type *type, size_t size,
                               void (*prepare)(void *), void (*call)(void *), void *user)
{
    sa_video_send *self = sa_object_new(type, size);
    sa_callback *callback = self ? sa_callback_new(channel->queue, call, self) : NULL;
    if (!callback) {
        sa_release(self);
        return NULL;
    }
    callback->owned = &self->object;
    callback->prepare = prepare;
    self->function = channel->function;
    self->user = user;
    self->call = sa_check_current_call();
    return callback;
}

aclError sa_video_send_accept(sa_video_send *self, sa_video_channel *channel)
{
    SA_TRY(sa_callback_queue_wait_for_room(
        channel->queue, is_callback_thread(channel) ? SIZE_MAX : MOST_QUEUED_CALLBACKS));
    sa_lock(channel);
    if (channel->destroyed) {
        sa_unlock(channel);
        return refuse_absent();
    }
    self->is_pending = true;
    return ACL_SUCCESS;
}

sa_access_set *sa_video_send_accesses(const sa_video_send *self)
{
    sa_access_set *accesses = sa_accesses_new(self->call);
    sa_accesses_add_block(accesses, self->pixels.block ? self->pixels.block->shadow : NULL);
    return accesses;
}

void sa_video_send_start(sa_video_send *self)
{
    self->is_pending = false;
    sa_check_waited(self->hold);
}

void sa_video_send_release(sa_video_send *self)
{
    if (self->is_pending) {
        sa_check_waited(self->hold);
        sa_callback_note_dropped(self->function, self->user);
    }
    sa_picture_release(&self->picture);
    sa_span_close(&self->pixels);
}
