// The characters of a config file, however an editor saved them or a keyboard typed them.
#pragma once

#include "aipp/config.h"

// The spellings that we accept and the vendor's tool may not.
typedef enum sa_aipp_extension {
    SA_EXTENSION_NONE,
    SA_EXTENSION_BYTE_ORDER_MARK,
    SA_EXTENSION_UTF16,
    SA_EXTENSION_CR_LINES,
    SA_EXTENSION_FULL_WIDTH,
    SA_EXTENSION_ODD_SPACE,
    SA_EXTENSION_CURLY_QUOTE,
    SA_EXTENSION_DASH,
    SA_EXTENSION_LETTER_CASE,
} sa_aipp_extension;

typedef struct sa_aipp_text {
    const uint8_t *next, *end;
    sa_aipp_place place; // Of `next`.
    sa_buffer decoded;   // The content, as UTF-8.
    sa_buffer *warnings;
    unsigned warned; // One bit for each extension.
} sa_aipp_text;

enum { SA_TEXT_END = -1 };

typedef struct sa_aipp_char {
    int32_t code;  // The ASCII character that it stands for; else its code point, or its byte.
    unsigned size; // In bytes.
    sa_aipp_extension extension;
} sa_aipp_char;

// Call sa_aipp_text_close afterwards, even if this fails.
aclError sa_aipp_text_open(sa_aipp_text *text, const void *bytes, size_t size, sa_buffer *warnings);
void sa_aipp_text_close(sa_aipp_text *text);

sa_aipp_char sa_aipp_text_peek(const sa_aipp_text *text);
// Moves past the next character, and warns if it stands for another.
void sa_aipp_text_take(sa_aipp_text *text);
// Moves past it with no warning: it is content, not syntax.
void sa_aipp_text_take_verbatim(sa_aipp_text *text);
// Moves past white space and comments, and returns the code of the next character.
int32_t sa_aipp_text_skip_blanks(sa_aipp_text *text);

void sa_aipp_text_warn(sa_aipp_text *text, sa_aipp_place place, sa_aipp_extension extension);

void sa_aipp_append_utf8(sa_buffer *out, uint32_t code);

// Reports "line L, column C: TEXT", and returns ACL_ERROR_INVALID_PARAM.
aclError sa_aipp_refuse_at(sa_aipp_place place, const char *format, ...) SA_PRINTF(2, 3);
