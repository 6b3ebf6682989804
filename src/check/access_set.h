// The inside of an access set, for the rules that read one.
#pragma once

#include "check/event_log.h"
#include "check/fingerprint.h"
#include "check/shadow.h"

enum { SA_NAME_SIZE = 64 };

typedef struct sa_named_region {
    sa_region bytes;
    sa_use use;
    bool in_place;
    char name[SA_NAME_SIZE];
} sa_named_region;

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

typedef struct sa_image_part {
    sa_region bytes;
    sa_range image;
} sa_image_part;

typedef struct sa_row_copy {
    uintptr_t dst, src;
    size_t width, height, dst_pitch, src_pitch;
} sa_row_copy;

#define SA_LIST(type)           \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }
// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type.
#define SA_EACH_IN(type, item, list) \
    for (type * (item) = (list).items; (item) && (item) < (list).items + (list).count; (item)++)
// NOLINTEND(bugprone-macro-parentheses)

struct sa_access_set {
    sa_check_event event;

    // Constant once the set is in the event log:
    bool queued;
    bool held;          // It is that of a video send, and has a timeline of its own.
    sa_queuing queuing; // Its sync points are retained.
    sa_position
        inside_callback; // The blocking callback that made the call; sequence 0 if none did.

    // The task's thread may add to these while the event is pending:
    SA_LIST(sa_shadow *) blocks;            // Retained.
    SA_LIST(sa_named_region) reads, writes; // Destroying counts as writing.
    SA_LIST(sa_region) initialised;
    SA_LIST(sa_scatter_row) rows;
    SA_LIST(sa_picture_note) pictures;
    SA_LIST(sa_image_part) image_parts;
    sa_range failed_frame;
    sa_row_copy copy; // Its height is 0 unless the set is that of a copy.

    // The rules set these:
    bool was_postponed, was_applied;
    bool source_is_steady; // Nothing but the program's own stores can change what the copy reads.
};

// The block that holds `address`. NULL for lent and for unknown memory.
static inline sa_shadow *sa_accesses_block(const sa_access_set *set, uintptr_t address)
{
    SA_EACH_IN (sa_shadow *const, block, set->blocks)
        if (address >= (*block)->range.start && address < (*block)->range.end)
            return *block;
    return NULL;
}
