// Text that does not depend on the program's locale, and that is safe to show.
#pragma once

#include <locale.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "base/attributes.h"

// Puts this thread in the C locale, for strtod and printf. Pass the result to sa_locale_pop.
locale_t sa_locale_push(void);
void sa_locale_pop(locale_t before);

// Decodes the well-formed UTF-8 sequence at `text`, and returns its length, or 0 if there is none.
size_t sa_utf8_decode(const char *text, size_t available, uint32_t *out_code);

// Copies `text`, writing control characters and bad UTF-8 as \xNN. Text that does not fit is cut
// and ends in "...". `size` is at least 8. Returns `out`.
const char *sa_printable(char *out, size_t size, const char *text);

// vsnprintf in the C locale, followed by sa_printable. Results hold at most 4095 bytes.
void sa_format_printable(char *out, size_t size, const char *format, va_list arguments)
    SA_PRINTF(3, 0);

// The same for the arguments of the enclosing variadic function, into an array.
#define SA_FORMAT_ARGUMENTS(array, format)                             \
    do {                                                               \
        va_list arguments_;                                            \
        va_start(arguments_, format);                                  \
        sa_format_printable(array, sizeof(array), format, arguments_); \
        va_end(arguments_);                                            \
    } while (0)

typedef struct sa_dims_text {
    char text[192];
} sa_dims_text;

// A shape as "[1, 3, 224]", for messages: pass sa_format_dims(dims, rank).text to a %s.
sa_dims_text sa_format_dims(const int64_t *dims, size_t rank);
