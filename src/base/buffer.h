// A growing run of bytes. Start from {0}. Once an append has run out of memory, `failed` is set
// and later appends do nothing, so a writer checks only once, at the end.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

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

// Visits each line of the text that ends in a newline, as the arguments of a "%.*s".
// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declared here.
#define SA_EACH_LINE(line, length, buffer)                                                      \
    for (const char *line = sa_buffer_text(buffer), *end_;                                      \
         (end_ = memchr(line, '\n', (size_t)(sa_buffer_text(buffer) + (buffer)->size - line))); \
         line = end_ + 1)                                                                       \
        for (int length = (int)(end_ - line); length >= 0; length = -1)
// NOLINTEND(bugprone-macro-parentheses)
