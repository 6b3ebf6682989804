// The types that the hooks of check/check.h share with the rules.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/call.h"
#include "base/error.h"
#include "base/settings.h"

static inline bool sa_check_on(void)
{
    return sa_settings_get()->check != SA_CHECK_OFF;
}

// True if programs must not touch device memory, so that blocks need an inaccessible address.
static inline bool sa_check_guards_memory(void)
{
    return sa_check_on() && !sa_settings_get()->device_mode;
}

typedef enum sa_finding_kind {
    SA_MISSING_SYNC,
    SA_STREAM_RACE,
    SA_HOST_ACCESS,
    SA_USE_AFTER_FREE,
    SA_UNINITIALISED,
    SA_OVERLAP,
    SA_WRONG_ALLOCATOR,
    SA_PICTURE_MISMATCH,
    SA_CHIP_LIMIT,
    SA_UNSUPPORTED_CALL,
    SA_LEAK,
    SA_CONTEXT,
    SA_WRONG_DEVICE,
    SA_LIFETIME,
    SA_OVERRUN,
    SA_SUSPICIOUS,
    SA_FP16_RANGE,
    SA_VIDEO_STREAM,
    SA_VIDEO_CALLBACK,
} sa_finding_kind;

typedef enum sa_block_kind {
    SA_BLOCK_DEVICE,   // aclrtMalloc and its relatives
    SA_BLOCK_DVPP,     // acldvppMalloc; device memory too
    SA_BLOCK_PINNED,   // aclrtMallocHost
    SA_BLOCK_LENT,     // softaclLendMemory; counts as device memory of either kind
    SA_BLOCK_RESERVED, // aclrtReserveMemAddress; device memory where it is mapped
} sa_block_kind;

static inline const char *sa_block_free_function(sa_block_kind kind)
{
    static const char *const names[] = {"aclrtFree", "acldvppFree", "aclrtFreeHost",
                                        "softaclReturnMemory", "aclrtReleaseMemAddress"};
    return names[kind];
}

// The two kinds of allocated device memory take each other's free function.
static inline bool sa_block_frees_alike(sa_block_kind a, sa_block_kind b)
{
    return a == b || (a <= SA_BLOCK_DVPP && b <= SA_BLOCK_DVPP);
}

typedef enum sa_misuse {
    SA_MISUSE_FREED,    // The address is in a freed block.
    SA_MISUSE_HOST,     // It is host memory, where the chip needs device memory.
    SA_MISUSE_DEVICE,   // It is device memory, where the call needs host memory.
    SA_MISUSE_NOT_DVPP, // It is not from acldvppMalloc, and DVPP is to use it.
} sa_misuse;

typedef enum sa_use {
    SA_USE_READ,        // Reads bytes, whether or not anything has written them.
    SA_USE_OPERAND,     // Computes with every one of the bytes.
    SA_USE_MODEL_INPUT, // Computes with them, but a short last batch leaves some unwritten.
    SA_USE_WRITE,
    SA_USE_DESTROY,
} sa_use;

enum { SA_ACCESS_MAX_RANK = 8 };

// Runs of `size` bytes, repeated along up to 8 dimensions.
typedef struct sa_strided_access {
    const char *name; // The argument; it is copied.
    sa_use use;
    bool in_place;       // An input that is the very view of an output, where that is allowed.
    const void *address; // As the program holds it. For an object, its handle, with a size of 1.
    size_t size;
    size_t rank;
    size_t counts[SA_ACCESS_MAX_RANK], strides[SA_ACCESS_MAX_RANK]; // Strides are in bytes.
} sa_strided_access;

typedef enum sa_picture_kind {
    SA_PICTURE_GREY,
    SA_PICTURE_NV12,
    SA_PICTURE_NV21,
    SA_PICTURE_THREE_BYTES, // RGB or BGR: a model may want either, so AIPP cannot be wrong here.
    SA_PICTURE_FOUR_BYTES,
    SA_PICTURE_OTHER_PLANES, // Semi-planar 4:2:2 and 4:4:4.
    SA_PICTURE_OTHER,
} sa_picture_kind;

// A picture as DVPP writes it, or as AIPP or VPC takes it to be.
typedef struct sa_picture_use {
    const char *name;
    const void *address;
    const uint8_t *data; // Its bytes, as they are when the task has run.
    size_t size;
    sa_picture_kind pixels;
    const char *format;   // A literal that names the exact format.
    size_t row_bytes;     // The width stride.
    size_t plane_rows;    // The height stride.
    size_t width, height; // Written: the picture. Read: how far right and down the reader goes.
    bool by_aipp, by_encoder;
} sa_picture_use;

// A task's place: its stream's id, and its number there.
typedef struct sa_position {
    uint32_t stream;
    uint64_t sequence;
} sa_position;

// These three are sa_objects, and NULL when checked mode is off. Every hook accepts NULL.
typedef struct sa_shadow sa_shadow;         // What is known about one block.
typedef struct sa_access_set sa_access_set; // What one call or task reads and writes.
typedef struct sa_sync_point sa_sync_point; // All that happens before some task.

typedef struct sa_queuing {
    sa_position position;
    sa_sync_point *waits_for, *sets; // Optional.
    bool blocks_on_callback; // The task hands over a callback, and the stream waits for its return.
    bool pending;            // The task adds to its set while it runs.
} sa_queuing;
