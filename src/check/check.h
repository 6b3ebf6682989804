// The hooks of checked mode. The other layers tell it what each call and task does, and only this
// folder knows the rules. Any thread may call a hook, and none does anything when the mode is off.
#pragma once

#include "check/plain.h"
#include "check/process.h"

// Blocks ------------------------------------------------------------------------------------------

// The current call allocates a block. `size` includes its padding.
sa_shadow *sa_check_allocated(sa_block_kind kind, const void *address, size_t size,
                              size_t requested);
// It gives the block to the free function of `kind`, which accepts or refuses it.
void sa_check_freed(sa_shadow *block, sa_block_kind kind, bool accepted);
// It was given `argument`, which lies in `block` if that is not NULL.
void sa_check_misuse(sa_misuse misuse, const char *argument, sa_shadow *block);
// Physical memory has been mapped a second time. Bytes are tracked by address, so those of reserved
// addresses all count as written from now on.
void sa_check_memory_aliased(void);
// Reports the program's own loads and stores in device memory. `find` returns the retained shadow
// of the block at an address. Other faults still reach the program's handler.
void sa_check_watch_faults(sa_shadow *(*find)(const void *address));

// Accesses ----------------------------------------------------------------------------------------

sa_access_set *sa_accesses_new(sa_call call);
// Names a block in which some of the accesses lie.
void sa_accesses_add_block(sa_access_set *set, sa_shadow *block);
void sa_accesses_add(sa_access_set *set, const sa_strided_access *access);
void sa_accesses_add_range(sa_access_set *set, const char *name, sa_use use, const void *address,
                           size_t size);
// A copy of rows, which carries along what is known of the bytes. Both sides have rank 1.
void sa_accesses_add_copy(sa_access_set *set, const sa_strided_access *dst,
                          const sa_strided_access *src);
// The model uses this part of the image at `image`, which is one of a batch.
void sa_accesses_add_image_part(sa_access_set *set, const sa_strided_access *part,
                                const void *image, size_t image_size);
// The bytes count as written although they are not, as a picture's stride padding does.
void sa_accesses_mark_initialised(sa_access_set *set, const sa_strided_access *bytes);
// The bytes count as unwritten from now on, since the frame that they were to hold has failed.
void sa_accesses_mark_failed_frame(sa_access_set *set, const void *address, size_t size);
// Row `row` of a scatter goes to positions `start` to `start + length - 1` of `batch`.
void sa_accesses_add_scatter_row(sa_access_set *set, size_t row, int64_t batch, int64_t start,
                                 int64_t length);
void sa_accesses_add_picture(sa_access_set *set, const sa_picture_use *picture, bool written);

// The set is complete, and is that of a synchronous call.
void sa_check_done(sa_access_set *set);
// The same for a video send, whose accesses stay in use until sa_check_waited gets the result.
sa_position sa_check_hold(sa_access_set *set);
// A synchronous call uses the object with this handle.
void sa_check_object(const char *name, sa_use use, const void *handle);

// Order -------------------------------------------------------------------------------------------

sa_sync_point *sa_sync_point_new(void);

// A task has been queued, in sequence order. This only appends to the event log, so it may be
// called under the scheduler's lock; sa_check_flush then applies the rules.
void sa_check_queued(sa_access_set *set, const sa_queuing *queuing);
void sa_check_flush(void);
// The set, which has been queued, copies from pinned `data`. That lasts as long as `owner`.
void sa_check_watch_source(sa_access_set *set, void *owner, const uint8_t *data);
// Completes a set that was queued as `pending`.
void sa_check_commit(sa_access_set *set);
// True while a queued task has yet to say what it accesses.
bool sa_check_is_pending(void);

// The program has learnt that work is over: a stream's up to `position`; that before `point`; or
// all that accesses the bytes.
void sa_check_waited(sa_position position);
void sa_check_waited_for_point(sa_sync_point *point);
void sa_check_waited_for_users(const void *address, size_t size);

// This thread starts the callback that `point` stands for, and ends it.
void sa_check_callback_begins(sa_sync_point *point, bool blocks);
void sa_check_callback_ends(void);
// The blocking callback that `point` stands for has returned or was dropped.
void sa_check_callback_released(sa_sync_point *point);
