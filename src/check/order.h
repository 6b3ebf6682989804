// missing-sync and stream-race: accesses to the same bytes that nothing orders.
#pragma once

#include "check/access_set.h"
#include "check/timeline.h"

// The blocking callback that this thread is in; sequence 0 if it is in none.
extern _Thread_local sa_position sa_order_current_callback;

// Gives a queued set its place. Returns true if a blocking callback that has yet to run comes
// before it, so that the contents of memory are uncertain.
bool sa_order_enter(const sa_access_set *set);
void sa_order_check(const sa_access_set *set);

// The host has waited for a stream's `position`, or for `point`, or for all users of `bytes`.
void sa_order_wait(sa_position position, const sa_sync_point *point, sa_range bytes);
// A blocking callback starts (1) or ends (-1).
void sa_order_count_callback(int change);
// At exit: reports the races that were left for a callback to prevent.
void sa_order_finish(void);

// Some task has been counted as waited for, although it may not have run yet.
extern bool sa_order_has_overestimated;
