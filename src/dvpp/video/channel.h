// What decoding and encoding channels share: their life, their callbacks, and the end of a stream.
// The work is done inside the sending call, under the channel's lock.
#pragma once

#include "dvpp/picture.h"
#include "runtime/queue/callback_queue.h"

typedef struct sa_video_channel sa_video_channel;

// The first member of both kinds of channel.
struct sa_video_channel {
    sa_object object;
    sa_callback_queue *queue; // Retained.
    sa_any_function function;
    void (*end_stream)(sa_video_channel *self); // Queues every callback that is still to come.
    atomic_bool destroyed;                      // It takes no more sends.
    atomic_bool closed;                         // Its last callback is over.
};

// The first member of both kinds of channel description.
typedef struct sa_video_desc {
    sa_object object;
    sa_video_channel *channel; // Retained, or NULL.
} sa_video_desc;

// Checks what both kinds of channel need, and subscribes the thread.
aclError sa_video_channel_open(sa_video_channel *self, uint64_t thread, sa_any_function function,
                               acldvppStreamFormat type);
// Does nothing to a channel that is closed, or was never opened.
void sa_video_channel_close(sa_video_channel *self);
// For the finalizer of each kind.
void sa_video_channel_release(sa_video_channel *self);

aclError sa_video_require_no_channel(const void *channelDesc, const sa_object_type *type);
aclError sa_video_attach_channel(const void *channelDesc, const sa_object_type *type,
                                 sa_video_channel *channel);
// Returns the channel, retained, or NULL with a message.
void *sa_video_channel_of(const void *channelDesc, const sa_object_type *type);
aclError sa_video_destroy_channel(const void *channelDesc, const sa_object_type *type);
aclError sa_video_destroy_desc(const void *channelDesc, const sa_object_type *type);

// Returns once all earlier callbacks have returned.
aclError sa_video_end_stream(sa_video_channel *self, void *user);

// The first member of both kinds of send. Its callback owns it.
typedef struct sa_video_send {
    sa_object object;
    sa_any_function function;
    void *user;
    sa_call call;
    sa_picture picture;
    sa_span pixels;
    sa_position hold; // For checked mode: its buffers are in use until the callback starts.
    bool is_pending;  // It was accepted, and its callback has not started.
} sa_video_send;

// Returns the callback, whose `argument` is a zeroed send of `size` bytes, or NULL with a message.
// `prepare` runs just before the program's function, and `call` calls that.
sa_callback *sa_video_send_new(sa_video_channel *channel, const sa_object_type *type, size_t size,
                               void (*prepare)(void *), void (*call)(void *), void *user);
// Waits for room in the queue. On success the channel is locked, and the send must get a callback.
aclError sa_video_send_accept(sa_video_send *self, sa_video_channel *channel);
// Returns a new set with the picture's block, or NULL outside checked mode.
sa_access_set *sa_video_send_accesses(const sa_video_send *self);
// For `prepare`, and for the finalizer of each kind.
void sa_video_send_start(sa_video_send *self);
void sa_video_send_release(sa_video_send *self);

// Defines the setter and getter of a numbered field, in a file that has a `field_table`.
// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and names.
#define SA_DEFINE_VIDEO_FIELD(prefix, Name, Value, number)                                      \
    aclError prefix##SetChannelDesc##Name(prefix##ChannelDesc *channelDesc, Value value)        \
    {                                                                                           \
        SA_ENTER();                                                                             \
        return sa_field_set_by_number(&field_table, channelDesc, number, sizeof value, &value); \
    }                                                                                           \
    Value prefix##GetChannelDesc##Name(const prefix##ChannelDesc *channelDesc)                  \
    {                                                                                           \
        SA_ENTER_OR(0);                                                                         \
        Value value = 0;                                                                        \
        sa_field_get_by_number(&field_table, channelDesc, number, sizeof value, &(size_t){0},   \
                               &value);                                                         \
        return value;                                                                           \
    }
// NOLINTEND(bugprone-macro-parentheses)
