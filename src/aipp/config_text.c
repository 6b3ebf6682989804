#include "aipp/config_text.h"

#include <string.h>

#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"

aclError sa_aipp_refuse_at(sa_aipp_place place, const char *format, ...)
{
    char text[SA_MESSAGE_SIZE];
    SA_FORMAT_ARGUMENTS(text, format);
    return SA_FAIL(ACL_ERROR_INVALID_PARAM, "line %u, column %u: %s", place.line, place.column,
                   text);
}

void sa_aipp_text_warn(sa_aipp_text *text, sa_aipp_place place, sa_aipp_extension extension)
{
    static const char *const descriptions[] = {
        [SA_EXTENSION_BYTE_ORDER_MARK] = "a byte-order mark",
        [SA_EXTENSION_UTF16] = "UTF-16 text",
        [SA_EXTENSION_CR_LINES] = "lines that end in CR alone",
        [SA_EXTENSION_FULL_WIDTH] = "a full-width character",
        [SA_EXTENSION_ODD_SPACE] = "a no-break or other special space",
        [SA_EXTENSION_CURLY_QUOTE] = "a curly quote",
        [SA_EXTENSION_DASH] = "a typographic minus sign",
        [SA_EXTENSION_LETTER_CASE] = "a word in another letter case",
    };
    if (extension == SA_EXTENSION_NONE || !text->warnings || text->warned & 1U << extension)
        return;
    text->warned |= 1U << extension;
    sa_buffer_printf(text->warnings,
                     "line %u, column %u: softacl accepts %s, but the vendor's atc may refuse it\n",
                     place.line, place.column, descriptions[extension]);
}

void sa_aipp_append_utf8(sa_buffer *out, uint32_t code)
{
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    uint8_t bytes[4] = {(uint8_t)(leads[more] | code >> 6 * more)};
    for (unsigned i = 1; i <= more; i++)
        bytes[i] = 0x80 | (code >> 6 * (more - i) & 0x3F);
    sa_buffer_append(out, bytes, more + 1);
}

aclError sa_aipp_text_open(sa_aipp_text *text, const void *bytes, size_t size, sa_buffer *warnings)
{
    *text = (sa_aipp_text){.place = {1, 1}, .warnings = warnings};
    if (size > SA_AIPP_MAX_CONFIG_BYTES)
        return sa_aipp_refuse_at(text->place, "the config has %zu bytes; the limit is %d", size,
                                 SA_AIPP_MAX_CONFIG_BYTES);
    aclError status = sa_text_decode(bytes, size, &text->decoded);
    if (status != ACL_SUCCESS)
        return status == ACL_ERROR_BAD_ALLOC ? ACL_ERROR_GE_MEMORY_ALLOCATION : status;
    text->next = text->decoded.data;
    text->end = text->next + text->decoded.size;
    sa_byte_order_mark mark = sa_text_mark(bytes, size);
    if (mark != SA_NO_MARK)
        sa_aipp_text_warn(text, text->place,
                          mark == SA_UTF16_MARK ? SA_EXTENSION_UTF16
                                                : SA_EXTENSION_BYTE_ORDER_MARK);
    return ACL_SUCCESS;
}

void sa_aipp_text_close(sa_aipp_text *text)
{
    sa_buffer_free(&text->decoded);
}

typedef struct look_alike {
    uint32_t first, last;
    // The ASCII character for the whole range; or 0 if the range maps onto ASCII from '!' on.
    char meaning;
    sa_aipp_extension extension;
} look_alike;

static const look_alike look_alikes[] = {
    {0xFF01, 0xFF5E, 0, SA_EXTENSION_FULL_WIDTH},
    {0x3000, 0x3000, ' ', SA_EXTENSION_FULL_WIDTH},
    {0x3001, 0x3001, ',', SA_EXTENSION_FULL_WIDTH},
    {0x3002, 0x3002, '.', SA_EXTENSION_FULL_WIDTH},
    {0x3010, 0x3010, '[', SA_EXTENSION_FULL_WIDTH},
    {0x3011, 0x3011, ']', SA_EXTENSION_FULL_WIDTH},
    {0x300A, 0x300A, '<', SA_EXTENSION_FULL_WIDTH},
    {0x300B, 0x300B, '>', SA_EXTENSION_FULL_WIDTH},
    {0x00A0, 0x00A0, ' ', SA_EXTENSION_ODD_SPACE},
    {0x2000, 0x200B, ' ', SA_EXTENSION_ODD_SPACE},
    {0x202F, 0x202F, ' ', SA_EXTENSION_ODD_SPACE},
    {0xFEFF, 0xFEFF, ' ', SA_EXTENSION_BYTE_ORDER_MARK},
    {0x2018, 0x2019, '\'', SA_EXTENSION_CURLY_QUOTE},
    {0x201C, 0x201E, '"', SA_EXTENSION_CURLY_QUOTE},
    {0x2212, 0x2212, '-', SA_EXTENSION_DASH},
    {0x2013, 0x2013, '-', SA_EXTENSION_DASH},
    {0},
};

static sa_aipp_char translate(uint32_t code, unsigned size)
{
    for (const look_alike *table = look_alikes; table->first; table++) {
        if (code >= table->first && code <= table->last)
            return (sa_aipp_char){table->meaning ? table->meaning
                                                 : (int32_t)('!' + code - table->first),
                                  size, table->extension};
    }
    return (sa_aipp_char){.code = (int32_t)code, .size = size};
}

sa_aipp_char sa_aipp_text_peek(const sa_aipp_text *text)
{
    size_t available = (size_t)(text->end - text->next);
    if (available == 0)
        return (sa_aipp_char){.code = SA_TEXT_END};
    uint32_t code = text->next[0];
    size_t size = code < 0x80 ? 0 : sa_utf8_decode((const char *)text->next, available, &code);
    return size ? translate(code, (unsigned)size)
                : (sa_aipp_char){.code = text->next[0], .size = 1};
}

// LF, CR LF, CR CR LF and CR each end one line. The text is followed by a zero byte.
static bool at_line_end(const sa_aipp_text *text)
{
    const char *next = (const char *)text->next;
    return *next == '\n' || (*next == '\r' && next[1] != '\n' && strncmp(next, "\r\r\n", 3) != 0);
}

void sa_aipp_text_take_verbatim(sa_aipp_text *text)
{
    if (at_line_end(text) && *text->next == '\r')
        sa_aipp_text_warn(text, text->place, SA_EXTENSION_CR_LINES);
    if (at_line_end(text))
        text->place = (sa_aipp_place){text->place.line + 1, 0};
    text->place.column++;
    text->next += sa_aipp_text_peek(text).size;
}

void sa_aipp_text_take(sa_aipp_text *text)
{
    sa_aipp_text_warn(text, text->place, sa_aipp_text_peek(text).extension);
    sa_aipp_text_take_verbatim(text);
}

int32_t sa_aipp_text_skip_blanks(sa_aipp_text *text)
{
    for (;;) {
        int32_t code = sa_aipp_text_peek(text).code;
        if (code != ' ' && code != '#' && (code < '\t' || code > '\r'))
            return code;
        sa_aipp_text_take(text);
        while (code == '#' && text->next < text->end && !at_line_end(text))
            sa_aipp_text_take_verbatim(text);
    }
}
