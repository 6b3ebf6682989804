// Happens-before, by vector clocks. All host threads share one timeline, and each stream has one
// for as long as it has work that the host has not waited for.
#pragma once

#include "base/object.h"
#include "check/history.h"

// For each stream, the last task that comes before some point, sorted by stream. Entries that the
// host has waited for are dropped, so a clock does not grow with the length of the run.
typedef struct sa_vector_clock {
    sa_position *entries;
    size_t count, capacity;
} sa_vector_clock;

struct sa_sync_point {
    sa_object object;
    sa_vector_clock clock; // It includes `position`.
    sa_position position;  // Set when its task is queued.
    bool is_final;         // Its task's event has been applied.
};

// Each video send has a timeline, with a number from this one on, until its callback starts.
#define SA_FIRST_SEND_TIMELINE UINT32_C(0x80000000)

typedef struct sa_timeline {
    uint32_t stream;
    uint64_t last;         // The latest sequence number.
    uint64_t seen;         // The host has waited for the tasks up to this one.
    uint64_t last_wait;    // The latest task that waits for an event.
    sa_vector_clock after; // What the latest task comes after, on other streams.
    sa_history reads, writes;
    size_t blocking_callbacks; // Launched, and not yet released.
    sa_call send;              // Its name is NULL for a stream.
} sa_timeline;

// Timeline number `index`, or NULL past the last.
sa_timeline *sa_timeline_at(size_t index);
#define SA_EACH_TIMELINE(timeline) for (size_t i_ = 0; ((timeline) = sa_timeline_at(i_)); i_++)
sa_timeline *sa_timeline_find(uint32_t stream);
// Moves the stream's timeline on to this task, creating it if need be. NULL if memory runs out.
sa_timeline *sa_timeline_advance(sa_position position);

uint64_t sa_vector_clock_get(const sa_vector_clock *clock, uint32_t stream);
void sa_vector_clock_raise(sa_vector_clock *clock, sa_position position);
void sa_vector_clock_merge(sa_vector_clock *clock, const sa_vector_clock *other);

// The host has waited for all that the clock holds.
void sa_host_learns(const sa_vector_clock *clock);
