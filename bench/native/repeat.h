// The timing loop that all candidates in C share.
#pragma once

#include "work.h"

// One thread's part of one call.
typedef struct turn {
    int64_t call;
    int thread, threads;
} turn;

typedef struct range {
    int64_t begin, end;
} range;

// Returns false if it failed.
typedef bool step_function(const void *work, turn part);

// Runs each call of the batch on all of its threads. They spin between calls, which is the
// cheapest hand-off there is, and are gone afterwards, so they take no time from the next
// candidate. Returns seconds, or -1 after a failure.
double repeat(step_function *step, const void *work, batch run);

// This thread's share of `count` items.
static inline range share_of(int64_t count, turn part)
{
    range share = {count * part.thread / part.threads, count * (part.thread + 1) / part.threads};
    return share;
}
