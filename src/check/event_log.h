// Everything that checked mode is told, applied strictly in the order of the calls.
//
// Some tasks know what they access only once they have run. Such a pending event holds back those
// after it, so that findings never depend on timing. One thread applies events at a time, which
// guards all the state in this folder.
#pragma once

#include "base/object.h"
#include "check/types.h"

// The first member of every event.
typedef struct sa_check_event {
    sa_object object;
    // If `complete` is false the event is still pending, and only what was known when it was
    // appended may be read.
    void (*apply)(struct sa_check_event *event, bool complete);
    sa_call call;
    struct sa_check_event *next;
    bool pending;
} sa_check_event;

// Returns a zeroed object, or NULL if checked mode is off or has given up.
void *sa_check_object_new(const sa_object_type *type, size_t size);

// Retains the event. It takes only a short lock.
void sa_event_log_append(sa_check_event *event);
void sa_event_log_commit(sa_check_event *event);
// Applies the events that are ready, or leaves them to a thread that is doing so already.
void sa_event_log_flush(void);
bool sa_event_log_is_empty(void);

// For the end of the process: applies every event as it stands, and then calls `last` as one more.
void sa_event_log_close(void (*last)(void *), void *argument);
