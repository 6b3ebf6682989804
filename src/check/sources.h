// The program's own stores are not seen. So the pinned source of a queued copy is summed when it is
// queued, and again before each wait, until the program has waited for that copy.
#pragma once

#include "check/access_set.h"

// `set` has been queued, and is that of a copy from `data`, which lasts as long as `owner`.
void sa_sources_watch(sa_access_set *set, void *owner, const uint8_t *data);

// Before the event of a wait is appended, and when it has been applied.
void sa_sources_compare(void);
void sa_sources_forget_ordered(void);

// Releases the blocks once checked mode has stopped, since no event is applied then.
void sa_sources_forget_all(void);
