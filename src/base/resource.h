// Every allocation and thread of the library starts here, so that tests can fail each in turn.
// Allocators return NULL on exhaustion or overflow, and never for a size of 0.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/attributes.h"

SA_TOOL_API void *sa_malloc(size_t size);
SA_TOOL_API void *sa_calloc(size_t count, size_t size);
// On failure `memory` is left as it was.
void *sa_realloc(void *memory, size_t count, size_t size);
// Not zeroed. `alignment` is a power of two, at least that of a pointer.
void *sa_aligned_alloc(size_t alignment, size_t size);
char *sa_strdup(const char *text);
// Frees the result of any function above.
SA_TOOL_API void sa_free(void *memory);

// Returns `items`, moved if need be so that it has room for `needed` items; grows by doubling.
// On failure returns NULL, and `items` and `*capacity` are as they were.
SA_TOOL_API void *sa_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

// Zeroed pages. From 2 MiB on they are 2 MiB-aligned and ask to be huge pages.
void *sa_pages_map(size_t size);
// Addresses that fault when touched.
void *sa_pages_reserve(size_t size);
// Gives the pages' memory back and keeps their addresses reserved.
void sa_pages_retire(void *pages, size_t size);
// Zeroed pages that sa_pages_alias can map again, over `size` bytes of reserved addresses at `at`.
void *sa_pages_map_shared(size_t size);
bool sa_pages_alias(void *pages, size_t size, void *at);
// Puts zeroed pages, which take no memory until they are written, in the place of these.
void sa_pages_replace(void *pages, size_t size);
// Gives back the memory of the whole pages among these bytes, whose content is no longer needed.
void sa_pages_discard(const void *bytes, size_t size);
void sa_pages_unmap(void *pages, size_t size);

// Starts a joinable thread with the program's signals blocked. `name` has at most 15 bytes.
bool sa_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);
// For threads that a library of ours may start by itself.
void sa_threads_note_started(void);
bool sa_threads_were_started(void);
