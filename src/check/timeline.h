// Happens-before, by vector clocks. All host threads share one timeline, and each stream has one
// for as long as it has work that the host has not waited for. Call under the journal's lock.
#pragma once

#include "base/object.h"
#include "check/byte_map.h"
#include "check/check.h"

// For each stream, the last task that comes before some point. Entries that the host has waited
// for are dropped, so a clock does not grow with the length of the run.
typedef struct sa_vector_clock {
    sa_position *entries;
    size_t count, capacity;
} sa_vector_clock;

struct sa_sync_point {
    sa_object object;
    sa_vector_clock clock; // It includes `position`.
    sa_position position;  // Set when its task is queued.
    bool judged;           // Its task has been, so the clock is final.
};

typedef struct sa_timeline {
    uint32_t stream;
    uint64_t last;         // The latest sequence.
    uint64_t seen;         // The host has waited for the tasks up to this one.
    sa_vector_clock after; // What the latest task comes after, on other streams.
    // The latest use of each byte is enough: whatever follows it also follows the earlier ones.
    sa_byte_map reads, writes;
    size_t runs_after_sweep;
    size_t blocking_callbacks; // Launched, and not yet released.
    struct sa_timeline *next;
} sa_timeline;

// The list of timelines.
sa_timeline *sa_timelines(void);
sa_timeline *sa_timeline_find(uint32_t stream);
// Moves the stream's timeline on to this task, creating it if need be. NULL if memory runs out.
sa_timeline *sa_timeline_advance(sa_position position);

uint64_t sa_vector_clock_get(const sa_vector_clock *clock, uint32_t stream);
void sa_vector_clock_raise(sa_vector_clock *clock, sa_position position);
void sa_vector_clock_merge(sa_vector_clock *clock, const sa_vector_clock *other);

// The host has waited for all that the clock holds.
void sa_host_learns(const sa_vector_clock *clock);
