// Everything that checked mode is told, judged strictly in the order of the calls.
//
// Some tasks know what they touch only once they have run. Such an entry holds back those after it,
// so that findings never depend on timing. Judges run under the journal's lock, which is therefore
// the lock of all the state in this folder.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/call.h"

// The first member of every entry.
typedef struct sa_entry {
    // Judges the entry. If `complete` is false it is still being written: the judge may read only
    // what was known when it was posted.
    void (*judge)(struct sa_entry *entry, bool complete);
    void (*finalize)(struct sa_entry *entry); // Optional.
    sa_call call;
    struct sa_entry *next;
    bool unsettled, abandoned;
    bool postponed; // The judge has taken it over, to judge and free it later.
} sa_entry;

// Returns a zeroed entry for the current call. Returns NULL if checked mode is off or has given up.
void *sa_entry_new(size_t size, void (*judge)(sa_entry *, bool));
void sa_entry_free(sa_entry *entry);

// Takes over the entry, unless it is `unsettled`; then sa_journal_settle does.
void sa_journal_post(sa_entry *entry);
void sa_journal_settle(sa_entry *entry);

// For the end of the process: judges every entry as it stands, then calls `last` under the lock.
void sa_journal_close(void (*last)(void *), void *argument);

// With a gap in its knowledge, checked mode could report falsely. So it stops, and fails.
void sa_journal_give_up(void);
bool sa_journal_has_given_up(void);
