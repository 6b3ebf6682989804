// The one way to reach a caller's memory.
//
// The address that a program holds need not be where the bytes lie, so never read or write through
// it. Open a span, list it in a task, and use its `data`.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "acl/acl_base.h"
#include "runtime/memory/table.h"

typedef enum sa_access { SA_READ = 1, SA_WRITE = 2 } sa_access;

// Where a call requires the bytes to be. In every case, bytes that start in a block must
// stay inside it, and a recently freed block is refused.
typedef enum sa_place {
    SA_ANYWHERE,
    SA_DEVICE_EXPECTED, // Other memory is accepted, although a chip would not reach it.
    SA_HOST_EXPECTED,   // Device memory is accepted, although a host would not reach it.
    SA_DEVICE_REQUIRED, // In a live device block.
} sa_place;

typedef struct sa_span {
    // Filled in by the caller:
    const char *name; // The argument, for messages. It must outlive the span.
    const void *address;
    size_t size;
    sa_access access;
    sa_place place;
    bool is_model_output;
    // Filled in by sa_span_open:
    sa_block *block; // Retained. NULL for memory that is not ours.
    uint8_t *data;
} sa_span;

// Checks the span and retains its block. On failure it returns `code`, with a message. A span of
// 0 bytes always succeeds, and has no block.
aclError sa_span_open(sa_span *span, aclError code);

// Changes the size of an open span, for work that learns it only when it runs. The span must have
// been opened with at least one byte, unless the new size is 0. Fails as sa_span_open does.
aclError sa_span_resize(sa_span *span, size_t size, aclError code);

// Releases the block. Does nothing to a span that is zeroed, failed to open, or is closed.
void sa_span_close(sa_span *span);

bool sa_span_on_device(const sa_span *span);
bool sa_spans_overlap(const sa_span *a, const sa_span *b);
// Bytes from the span's start to the end of its block; its own size if it has no block.
size_t sa_span_room(const sa_span *span);
