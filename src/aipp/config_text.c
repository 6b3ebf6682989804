#include "aipp/config_text.h"

#include <string.h>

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

// `high` is the position of the high byte in a unit: 0 for big-endian text.
static aclError transcode_utf16(sa_aipp_text *text, int high)
{
    if ((text->end - text->next) % 2)
        return sa_aipp_refuse_at(text->place, "the file starts as UTF-16 but has an odd number of "
                                              "bytes; save it as UTF-8");
    for (const uint8_t *unit = text->next; unit < text->end; unit += 2) {
        uint32_t code = (uint32_t)unit[high] << 8 | unit[!high];
        if (code >> 10 == 0x36 && unit + 2 < text->end && unit[2 + high] >> 2 == 0x37) {
            unit += 2;
            code = 0x10000 + ((code & 0x3FF) << 10 | (unit[high] & 3U) << 8 | unit[!high]);
        }
        sa_aipp_append_utf8(&text->transcoded, code);
    }
    if (text->transcoded.failed)
        return SA_FAIL(ACL_ERROR_GE_MEMORY_ALLOCATION, "out of memory for the AIPP config");
    text->next = text->transcoded.data;
    text->end = text->next + text->transcoded.size;
    sa_aipp_text_warn(text, text->place, SA_EXTENSION_UTF16);
    return ACL_SUCCESS;
}

static bool starts_with(const sa_aipp_text *text, const char *bytes, size_t size)
{
    return (size_t)(text->end - text->next) >= size && memcmp(text->next, bytes, size) == 0;
}

static aclError settle_encoding(sa_aipp_text *text)
{
    if (text->end - text->next < 2)
        return ACL_SUCCESS;
    const uint8_t *first = text->next;
    if (starts_with(text, "\xFF\xFE\0\0", 4) || starts_with(text, "\0\0\xFE\xFF", 4))
        return sa_aipp_refuse_at(text->place, "the file is UTF-32; save it as UTF-8");
    // Without a mark, UTF-16 shows by the zero byte of its first character, which is ASCII.
    if (starts_with(text, "\xFF\xFE", 2) || (first[0] && !first[1]))
        SA_TRY(transcode_utf16(text, 1));
    else if (starts_with(text, "\xFE\xFF", 2) || (!first[0] && first[1]))
        SA_TRY(transcode_utf16(text, 0));
    if (starts_with(text, "\xEF\xBB\xBF", 3)) {
        text->next += 3;
        if (!text->transcoded.data)
            sa_aipp_text_warn(text, text->place, SA_EXTENSION_BYTE_ORDER_MARK);
    }
    return ACL_SUCCESS;
}

// A comment may hold any byte, so a lone CR ends one only where that is the file's usual line end.
static bool mostly_cr_lines(const sa_aipp_text *text)
{
    size_t lone_returns = 0, feeds = 0;
    bool before_feed = false;
    for (const uint8_t *at = text->end; at > text->next;) {
        uint8_t byte = *--at;
        feeds += byte == '\n';
        lone_returns += byte == '\r' && !before_feed;
        before_feed = byte == '\n' || (byte == '\r' && before_feed);
    }
    return lone_returns > feeds;
}

aclError sa_aipp_text_open(sa_aipp_text *text, const void *bytes, size_t size, sa_buffer *warnings)
{
    const uint8_t *start = size ? bytes : (const void *)"";
    *text =
        (sa_aipp_text){.next = start, .end = start + size, .place = {1, 1}, .warnings = warnings};
    if (size > SA_AIPP_MAX_CONFIG_BYTES)
        return sa_aipp_refuse_at(text->place, "the config has %zu bytes; the limit is %d", size,
                                 SA_AIPP_MAX_CONFIG_BYTES);
    SA_TRY(settle_encoding(text));
    text->cr_ends_lines = mostly_cr_lines(text);
    if (text->cr_ends_lines)
        sa_aipp_text_warn(text, text->place, SA_EXTENSION_CR_LINES);
    return ACL_SUCCESS;
}

void sa_aipp_text_close(sa_aipp_text *text)
{
    sa_buffer_free(&text->transcoded);
}

typedef struct look_alike {
    uint32_t first, last;
    char meaning; // Of each; or 0 if they run in step with ASCII, from '!'.
    sa_aipp_extension extension;
} look_alike;

static const look_alike in_unicode[] = {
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

// The same keys, saved by a Chinese or a Western Windows. None of these starts valid UTF-8.
static const look_alike in_gbk[] = {
    {0xA3A1, 0xA3FE, 0, SA_EXTENSION_FULL_WIDTH},
    {0xA1A1, 0xA1A1, ' ', SA_EXTENSION_FULL_WIDTH},
    {0xA1A2, 0xA1A2, ',', SA_EXTENSION_FULL_WIDTH},
    {0xA1A3, 0xA1A3, '.', SA_EXTENSION_FULL_WIDTH},
    {0xA1AE, 0xA1AF, '\'', SA_EXTENSION_CURLY_QUOTE},
    {0xA1B0, 0xA1B1, '"', SA_EXTENSION_CURLY_QUOTE},
    {0},
};
static const look_alike in_cp1252[] = {
    {0xA0, 0xA0, ' ', SA_EXTENSION_ODD_SPACE},
    {0x91, 0x92, '\'', SA_EXTENSION_CURLY_QUOTE},
    {0x93, 0x94, '"', SA_EXTENSION_CURLY_QUOTE},
    {0},
};

static sa_aipp_char translate(const look_alike *table, uint32_t code, unsigned size)
{
    for (; table->first; table++) {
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
    if (code < 0x80)
        return (sa_aipp_char){.code = (int32_t)code, .size = 1};
    size_t size = sa_utf8_decode((const char *)text->next, available, &code);
    if (size)
        return translate(in_unicode, code, (unsigned)size);
    if (available >= 2) {
        sa_aipp_char pair = translate(in_gbk, (uint32_t)text->next[0] << 8 | text->next[1], 2);
        if (pair.extension)
            return pair;
    }
    return translate(in_cp1252, text->next[0], 1);
}

static bool at_line_end(const sa_aipp_text *text)
{
    return *text->next == '\n' ||
           (*text->next == '\r' && text->cr_ends_lines && !starts_with(text, "\r\n", 2));
}

void sa_aipp_text_take_verbatim(sa_aipp_text *text)
{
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
