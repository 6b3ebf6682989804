// What checked mode knows about one block, as of the event that is being applied. The runtime's
// memory table holds each shadow, so this folder needs no table of addresses.
#pragma once

#include "base/object.h"
#include "check/region.h"

struct sa_shadow {
    sa_object object;
    sa_range range;
    sa_block_kind kind;
    size_t requested;
    sa_call allocated_by;
    sa_call freed_by;       // Its name is NULL while the block is live.
    size_t written_prefix;  // So many bytes at the start have all been written.
    uint64_t *written_bits; // For the rest, one for each byte. NULL while none is set.
    bool had_failed_frame;
    sa_range_node *pictures;    // Those that DVPP has written there.
    sa_shadow *previous, *next; // In the list of live blocks.
};

// Whether the block is one whose written bytes are tracked. `block` may be NULL.
bool sa_shadow_tracks_writes(const sa_shadow *block);

void sa_shadow_stop_tracking_reserved(void);

// These three need such a block, which holds the bytes.
void sa_shadow_mark_written(sa_shadow *block, const sa_region *bytes);
// The first run of written, or of unwritten, bytes in `range`. It is empty if there is none.
sa_range sa_shadow_find(const sa_shadow *block, sa_range range, bool written);
void sa_shadow_set(sa_shadow *block, sa_range range, bool written);

typedef struct sa_location {
    char text[80];
} sa_location;

// " (bytes 0 to 63 of its block)", or "" if `block` is NULL.
sa_location sa_shadow_locate(const sa_shadow *block, sa_range bytes);
