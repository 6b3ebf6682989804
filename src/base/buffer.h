// A growing run of bytes. Start from {0}. Once an append has run out of memory, `failed` is set
// and later appends do nothing, so a writer checks only once, at the end.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/attributes.h"

typedef struct sa_buffer {
    uint8_t *data; // Followed by a zero byte; NULL until the first append.
    size_t size;
    size_t capacity;
    bool failed;
} sa_buffer;

// Adds `size` bytes for the caller to fill, and returns them, or NULL on failure.
uint8_t *sa_buffer_extend(sa_buffer *buffer, size_t size);
void sa_buffer_append(sa_buffer *buffer, const void *bytes, size_t size);
// Formats in the C locale, and escapes nothing.
void sa_buffer_printf(sa_buffer *buffer, const char *format, ...) SA_PRINTF(2, 3);
// The content as a string; "" if there is none.
const char *sa_buffer_text(const sa_buffer *buffer);
void sa_buffer_free(sa_buffer *buffer);
