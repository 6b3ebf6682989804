// Checked mode, as the other layers see it. They tell it what each call and task does; only this
// folder knows the rules. Every function may be called from any thread, and does nothing when
// checked mode is off.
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

// Blocks ------------------------------------------------------------------------------------------

typedef enum sa_block_kind {
    SA_BLOCK_DEVICE, // aclrtMalloc and its relatives
    SA_BLOCK_DVPP,   // acldvppMalloc; device memory too
    SA_BLOCK_PINNED, // aclrtMallocHost
    SA_BLOCK_LENT,   // softaclLendMemory; counts as device memory of either kind
} sa_block_kind;

// The exported function that frees this kind.
const char *sa_block_free_function(sa_block_kind kind);

// The current call allocates a block. `size` includes its padding.
void sa_check_allocated(sa_block_kind kind, const void *address, size_t size, size_t requested);
// It frees `size` bytes as a block of `kind`, or is refused, and then `size` is 0.
void sa_check_freed(sa_block_kind kind, const void *address, size_t size);
// A freed block's addresses are about to go back to the system.
void sa_check_forget(const void *address);

typedef enum sa_misuse {
    SA_MISUSE_FREED,    // The address is in a freed block.
    SA_MISUSE_HOST,     // It is host memory, where the chip needs device memory.
    SA_MISUSE_DEVICE,   // It is device memory, where the call needs host memory.
    SA_MISUSE_NOT_DVPP, // It is not from acldvppMalloc, and DVPP is to use it.
} sa_misuse;

// The current call was given `address` as `argument`.
void sa_check_misuse(sa_misuse misuse, const char *argument, const void *address);

// Deeds: what one call or task touches ------------------------------------------------------------

typedef struct sa_deed sa_deed;

typedef enum sa_use {
    SA_USE_READ,        // Reads bytes, whether or not anything has written them.
    SA_USE_OPERAND,     // Computes with every one of the bytes.
    SA_USE_MODEL_INPUT, // Computes with them, but a short last batch leaves some unwritten.
    SA_USE_WRITE,
    SA_USE_DESTROY,
} sa_use;

enum { SA_TOUCH_MAX_RANK = 8 };

// Runs of `size` bytes, repeated along up to 8 dimensions.
typedef struct sa_touch {
    const char *name; // The argument; it is copied.
    sa_use use;
    const void *address; // As the program holds it. For an object, its handle, with a size of 1.
    size_t size;
    size_t rank;
    size_t counts[SA_TOUCH_MAX_RANK], strides[SA_TOUCH_MAX_RANK]; // Strides are in bytes.
} sa_touch;

// Starts a deed of the current call. Returns NULL when checked mode is off; all that follows
// accepts NULL.
sa_deed *sa_deed_new(void);
void sa_deed_touch(sa_deed *deed, const sa_touch *touch);
// The same for one run.
void sa_deed_touch_run(sa_deed *deed, const char *name, sa_use use, const void *address,
                       size_t size);
// A copy, which carries along what is known of the bytes. Both have the same size and counts.
void sa_deed_copy(sa_deed *deed, const sa_touch *dst, const sa_touch *src);
// The bytes count as written although they are not touched, as a picture's stride padding does.
void sa_deed_excuse(sa_deed *deed, const void *address, size_t size);

// Row `row` of a scatter goes to positions `start` to `start + length - 1` of `batch`.
void sa_deed_scatter_row(sa_deed *deed, size_t row, int64_t batch, int64_t start, int64_t length);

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
    bool by_aipp;
} sa_picture_use;

void sa_deed_writes_picture(sa_deed *deed, const sa_picture_use *picture);
void sa_deed_reads_picture(sa_deed *deed, const sa_picture_use *picture);

// Order -------------------------------------------------------------------------------------------

// A task's place: its stream's id, and its number there.
typedef struct sa_position {
    uint32_t stream;
    uint64_t sequence;
} sa_position;

// All that comes before some task. It is an sa_object, and NULL when checked mode is off.
typedef struct sa_sync_point sa_sync_point;
sa_sync_point *sa_sync_point_new(void);

// Before it is queued: the task waits for `mark`, or `mark` is to stand for the task.
void sa_deed_waits_for(sa_deed *deed, sa_sync_point *mark);
void sa_deed_sets(sa_deed *deed, sa_sync_point *mark);
// The task hands over a callback, and the stream goes on only when that has returned.
void sa_deed_blocks_on_callback(sa_deed *deed);

// Each deed ends in one of three ways. It is that of a synchronous call;
void sa_deed_done(sa_deed *deed);
// or it never takes place;
void sa_deed_discard(sa_deed *deed);
// or it is queued, in sequence order. If `unsettled`, the caller may add to it until the task has
// run, and must then call sa_deed_settle.
void sa_deed_queued(sa_deed *deed, sa_position position, bool unsettled);
void sa_deed_settle(sa_deed *deed);

// A synchronous call of the program uses the object with this handle.
void sa_check_object(const char *name, sa_use use, const void *handle);

// The program has learnt that work is over: a stream's up to `position`; that before `mark`; or
// all that touches the bytes.
void sa_check_waited(sa_position position);
void sa_check_waited_for_point(sa_sync_point *mark);
void sa_check_waited_for_users(const void *address, size_t size);

// This thread starts the callback that `mark` stands for, and ends it.
void sa_check_callback_begins(sa_sync_point *mark, bool blocks);
void sa_check_callback_ends(void);
// The blocking callback that `mark` stands for has returned or was dropped.
void sa_check_callback_released(sa_sync_point *mark);

// True while a queued task has yet to say what it touches.
bool sa_check_unsettled(void);

// Plain findings ----------------------------------------------------------------------------------

// The chip that SOFTACL_SOC selects would refuse the current call, or behave differently.
void sa_check_chip_limit(const char *format, ...) SA_PRINTF(1, 2);
// The current call was given something that no longer exists.
void sa_check_use_after_free(const char *format, ...) SA_PRINTF(1, 2);

// As SA_FAIL, for what a chip can do and softacl cannot. It is also a finding, since the program
// may ignore the status.
#define SA_UNSUPPORTED(code, ...) (sa_check_unsupported(__VA_ARGS__), SA_FAIL(code, __VA_ARGS__))
void sa_check_unsupported(const char *format, ...) SA_PRINTF(1, 2);
