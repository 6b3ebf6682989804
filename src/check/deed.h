// The inside of a deed, and the judges that read one.
#pragma once

#include "check/byte_map.h"
#include "check/check.h"
#include "check/fingerprint.h"
#include "check/journal.h"

enum { SA_NAME_SIZE = 64 };

typedef struct sa_argument {
    char name[SA_NAME_SIZE];
    sa_use use;
} sa_argument;

// One run of bytes of one argument.
typedef struct sa_piece {
    sa_region bytes;
    size_t argument;
} sa_piece;

typedef struct sa_scatter_row {
    size_t row;
    int64_t batch, start, length;
} sa_scatter_row;

typedef struct sa_picture_note {
    sa_picture_use use; // Its `name` and `data` are NULL.
    char name[SA_NAME_SIZE];
    sa_fingerprint fingerprint;
    bool written;
} sa_picture_note;

#define SA_LIST(type)           \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

struct sa_deed {
    sa_entry entry;

    // Constant from the posting on:
    bool queued;
    sa_position position;
    sa_sync_point *waits_for, *sets; // Retained.
    bool blocks_on_callback;
    sa_position
        inside_callback; // The blocking callback that made the call; sequence 0 if none did.

    // The task's thread may add to these until the deed is settled:
    SA_LIST(sa_argument) arguments;
    SA_LIST(sa_piece) pieces;
    SA_LIST(sa_region) excused;
    SA_LIST(sa_scatter_row) rows;
    SA_LIST(sa_picture_note) pictures;
    bool is_copy; // The first half of the pieces is the destination, and the second the source.
};

static inline bool sa_use_changes(sa_use use)
{
    return use == SA_USE_WRITE || use == SA_USE_DESTROY;
}

// deed.c: passes a complete deed to each of the judges below.
void sa_deed_judge(sa_deed *deed);

// postponed.c. A stream may wait for a record that has yet to be queued. Its deeds cannot start
// before that, so they are judged as if they had been queued just after it.
// Returns false if the deed can be judged now.
bool sa_postpone(sa_deed *deed);
// Judges those that no longer wait.
void sa_postponed_resume(void);
// The host has seen the stream reach `position`, so any wait before that has failed.
void sa_postponed_force(sa_position position);

// order.c. The first gives a queued deed its place. It returns true if a blocking callback that is
// yet to run comes before the deed, so that we cannot know what memory will hold.
bool sa_order_enter(const sa_deed *deed);
void sa_order_judge(const sa_deed *deed);
// At exit: reports the races that were left for a callback to prevent.
void sa_order_finish(void);
// The blocking callback that this thread is in; sequence 0 if it is in none.
sa_position sa_order_current_callback(void);

// contents.c
void sa_contents_judge(const sa_deed *deed, bool uncertain);
void sa_contents_forget(sa_region bytes);
void sa_contents_assume_written(void);

// pictures.c
void sa_pictures_judge(const sa_deed *deed, bool uncertain);
void sa_pictures_forget(sa_region bytes);

// overlap.c. It sorts the deed's pieces and rows, so it comes last.
void sa_overlap_judge(sa_deed *deed);
