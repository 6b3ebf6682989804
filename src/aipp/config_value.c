#include "aipp/config_value.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "aipp/fields.h"
#include "base/arith.h"
#include "base/error.h"

#define DIGITS "0123456789"

static bool is_one_of(int32_t code, const char *set)
{
    return code > 0 && code < 0x80 && strchr(set, code);
}

static int32_t lower(int32_t code)
{
    return code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code;
}

aclError sa_aipp_refuse_next(const sa_aipp_text *text, const char *expected, const char *name)
{
    sa_aipp_char next = sa_aipp_text_peek(text);
    if (next.code == 0 || (next.code >= 0x80 && next.size == 1))
        return sa_aipp_refuse_at(text->place,
                                 "the byte 0x%02X is not UTF-8 text; save the file as UTF-8, or as "
                                 "UTF-16 with a byte-order mark",
                                 (unsigned)next.code);
    char found[64] = "the end of the file";
    if (next.code >= ' ' && next.code < 0x7F)
        snprintf(found, sizeof found, "\"%c\"%s", next.code,
                 next.code == '/' ? " (a comment starts with \"#\")" : "");
    else if (next.code != SA_TEXT_END)
        snprintf(found, sizeof found, next.size > 1 ? "the character U+%04X" : "the byte 0x%02X",
                 (unsigned)next.code);
    return sa_aipp_refuse_at(text->place, "expected %s %s, but found %s", expected, name, found);
}

static bool continues_word(int32_t code, const char *word, size_t length)
{
    if (code == '+' || code == '-') // The sign of an exponent.
        return length > 1 && is_one_of(word[0], DIGITS ".") && lower(word[length - 1]) == 'e';
    return is_one_of(lower(code), "abcdefghijklmnopqrstuvwxyz_." DIGITS);
}

aclError sa_aipp_read_word(sa_aipp_text *text, sa_aipp_word *out_word)
{
    *out_word = (sa_aipp_word){.place = text->place};
    for (size_t length = 0;; length++) {
        int32_t code = sa_aipp_text_peek(text).code;
        if (!continues_word(code, out_word->text, length))
            return ACL_SUCCESS;
        if (length == sizeof out_word->text - 1)
            return sa_aipp_refuse_at(out_word->place, "\"%.20s...\" is longer than %zu characters",
                                     out_word->text, length);
        out_word->text[length] = (char)code;
        sa_aipp_text_take(text);
    }
}

bool sa_aipp_word_is(sa_aipp_text *text, const sa_aipp_word *word, const char *known)
{
    if (strcasecmp(word->text, known) != 0)
        return false;
    if (strcmp(word->text, known) != 0)
        sa_aipp_text_warn(text, word->place, SA_EXTENSION_LETTER_CASE);
    return true;
}

// Levenshtein's distance, blind to letter case.
static size_t edit_distance(const sa_aipp_word *word, const char *known)
{
    size_t length = strlen(word->text), costs[sizeof word->text];
    for (size_t i = 0; i <= length; i++)
        costs[i] = i;
    for (; *known; known++) {
        size_t diagonal = costs[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (lower(word->text[i - 1]) != lower(*known));
            diagonal = costs[i];
            costs[i] = sa_min(replaced, sa_min(costs[i], costs[i - 1]) + 1);
        }
    }
    return costs[length];
}

const char *sa_aipp_nearer_word(const sa_aipp_word *word, const char *best, const char *other)
{
    return best && edit_distance(word, best) <= edit_distance(word, other) ? best : other;
}

// Decimal, hexadecimal or octal. A number too large for any field comes out as ULLONG_MAX.
static bool parse_integer(const char *word, double *out_value)
{
    char *end;
    *out_value = (double)strtoull(word, &end, 0);
    // Newer C libraries also take "0b".
    return is_one_of(word[0], DIGITS) && !*end && lower(word[1]) != 'b';
}

static bool parse_float(const char *word, double *out_value)
{
    char *end;
    *out_value = strtod(word, &end);
    if (*out_value <= FLT_MAX)
        *out_value = (float)*out_value;
    // strtod also takes "inf", "nan" and hexadecimal; and "010" would be 8 in an integer field.
    bool decimal = is_one_of(word[0], DIGITS ".") &&
                   !(word[0] == '0' && is_one_of(lower(word[1]), DIGITS "x"));
    return decimal && end != word && (!*end || (lower(*end) == 'f' && !end[1]));
}

static aclError to_number(const sa_aipp_word *word, bool negative, int id, double *out_value)
{
    const sa_aipp_field *field = &sa_aipp_fields[id];
    const char *sign = negative ? "-" : "";
    bool is_float = field->kind == SA_KIND_FLOAT;
    double value;
    if (!(is_float ? parse_float : parse_integer)(word->text, &value))
        return sa_aipp_refuse_at(word->place, "%s is \"%s%s\"; it must be %s", field->name, sign,
                                 word->text,
                                 is_float ? "a decimal number with no leading zero, such as 0.5"
                                          : "an integer, such as 224");
    if (negative && (is_float || value != 0))
        value = -value;
    double low = field->kind == SA_KIND_UINT ? 0 : INT32_MIN;
    double high = field->kind == SA_KIND_UINT ? UINT32_MAX : INT32_MAX;
    if (!is_float && (value < low || value > high))
        return sa_aipp_refuse_at(word->place,
                                 "%s is %s%s, which does not fit its type (%.0f to %.0f)",
                                 field->name, sign, word->text, low, high);
    *out_value = value;
    return ACL_SUCCESS;
}

static aclError to_bool(sa_aipp_text *text, const sa_aipp_word *word, int id, double *out_value)
{
    static const char *const spellings[] = {"false", "true", "f", "t", "0", "1"};
    bool capitalised = !strcmp(word->text, "False") || !strcmp(word->text, "True");
    for (size_t i = 0; i < SA_COUNT(spellings); i++) {
        if (capitalised ? !strcasecmp(word->text, spellings[i])
                        : sa_aipp_word_is(text, word, spellings[i])) {
            *out_value = (double)(i % 2);
            return ACL_SUCCESS;
        }
    }
    return sa_aipp_refuse_at(word->place, "%s is \"%s\"; it must be true or false",
                             sa_aipp_fields[id].name, word->text);
}

static aclError to_enum(sa_aipp_text *text, const sa_aipp_word *word, int id, double *out_value)
{
    const char *nearest = NULL, *known;
    for (int32_t value = 1; (known = sa_aipp_field_word(id, value)); value++) {
        if (sa_aipp_word_is(text, word, known)) {
            *out_value = value;
            return ACL_SUCCESS;
        }
        if (id != SA_FIELD_FORMAT || sa_aipp_format_supported(value))
            nearest = sa_aipp_nearer_word(word, nearest, known);
    }
    return sa_aipp_refuse_at(word->place, "%s is \"%s\", which is unknown; did you mean %s?%s",
                             sa_aipp_fields[id].name, word->text, nearest,
                             id == SA_FIELD_FORMAT ? " NV12 is YUV420SP_U8, and BGR is RGB888_U8 "
                                                     "with rbuv_swap_switch"
                                                   : "");
}

// A comma may end a field, but no field starts with a digit.
static aclError check_no_comma(const sa_aipp_text *text, const sa_aipp_word *word, int id)
{
    sa_aipp_text ahead = *text;
    if (!is_one_of(word->text[0], DIGITS) || sa_aipp_text_peek(&ahead).code != ',')
        return ACL_SUCCESS;
    sa_aipp_text_take_verbatim(&ahead);
    if (!is_one_of(sa_aipp_text_peek(&ahead).code, DIGITS))
        return ACL_SUCCESS;
    return sa_aipp_refuse_at(text->place,
                             "%s has a comma inside its number; write a decimal comma as a point, "
                             "and no separator between thousands",
                             sa_aipp_fields[id].name);
}

aclError sa_aipp_read_value(sa_aipp_text *text, int field, double *out_value)
{
    sa_aipp_kind kind = sa_aipp_fields[field].kind;
    sa_aipp_place start = text->place;
    bool negative = kind != SA_KIND_BOOL && sa_aipp_text_peek(text).code == '-';
    if (negative) {
        sa_aipp_text_take(text);
        sa_aipp_text_skip_blanks(text);
    }
    sa_aipp_word word;
    SA_TRY(sa_aipp_read_word(text, &word));
    if (!word.text[0])
        return sa_aipp_refuse_next(text,
                                   is_one_of(sa_aipp_text_peek(text).code, "\"'")
                                       ? "a value without quotes for"
                                       : "a value for",
                                   sa_aipp_fields[field].name);
    word.place = start;
    SA_TRY(check_no_comma(text, &word, field));
    if (kind == SA_KIND_BOOL)
        return to_bool(text, &word, field, out_value);
    if (kind == SA_KIND_ENUM && !negative && !is_one_of(word.text[0], DIGITS))
        return to_enum(text, &word, field, out_value);
    return to_number(&word, negative, field, out_value);
}

// Reads at most `limit` digits, and returns how many there were.
static int read_digits(sa_aipp_text *text, uint32_t base, int limit, uint32_t *out_value)
{
    static const char digits[] = DIGITS "abcdef";
    int count = 0;
    for (*out_value = 0; count < limit && text->next < text->end; count++) {
        const char *digit = memchr(digits, lower(*text->next), base);
        if (!digit)
            break;
        *out_value = *out_value * base + (uint32_t)(digit - digits);
        sa_aipp_text_take_verbatim(text);
    }
    return count;
}

// Reads what follows a backslash.
static bool read_escape(sa_aipp_text *text, sa_buffer *content)
{
    static const char letters[] = "abfnrtv\\?'\"", meanings[] = "\a\b\f\n\r\t\v\\?'\"";
    int32_t letter = text->next < text->end ? *text->next : 0;
    uint32_t value;
    if (!read_digits(text, 8, 3, &value)) {
        if (!is_one_of(letter, letters) && !is_one_of(letter, "xXuU"))
            return false;
        sa_aipp_text_take_verbatim(text);
        if (lower(letter) == 'u') {
            int count = letter == 'u' ? 4 : 8;
            if (read_digits(text, 16, count, &value) != count || !value || value > 0x10FFFF)
                return false;
            sa_aipp_append_utf8(content, value);
            return true;
        }
        if (lower(letter) == 'x')
            read_digits(text, 16, 2, &value);
        else
            value = (uint8_t)meanings[strchr(letters, letter) - letters];
    }
    sa_buffer_append(content, &(uint8_t){(uint8_t)value}, 1);
    return value >= 1 && value <= UINT8_MAX;
}

static aclError read_one_string(sa_aipp_text *text, const char *name, sa_buffer *content)
{
    sa_aipp_place start = text->place;
    sa_aipp_char opening = sa_aipp_text_peek(text);
    sa_aipp_text_take(text);
    for (;;) {
        sa_aipp_place place = text->place;
        sa_aipp_char next = sa_aipp_text_peek(text);
        if (next.code == SA_TEXT_END || next.code == 0 || is_one_of(next.code, "\r\n"))
            return sa_aipp_refuse_at(start, "the string of %s has no closing quote", name);
        // Between plain quotes, a curly one is content.
        if (next.code == opening.code && (opening.extension || !next.extension)) {
            sa_aipp_text_take(text);
            return ACL_SUCCESS;
        }
        bool escape = *text->next == '\\';
        if (!escape)
            sa_buffer_append(content, text->next, next.size);
        sa_aipp_text_take_verbatim(text);
        if (escape && !read_escape(text, content))
            return sa_aipp_refuse_at(place,
                                     "%s has a bad escape, or one for a zero byte; write a "
                                     "backslash as \\\\",
                                     name);
    }
}

aclError sa_aipp_read_string(sa_aipp_text *text, int field, sa_buffer *content)
{
    const char *name = sa_aipp_fields[field].name;
    if (!is_one_of(sa_aipp_text_peek(text).code, "\"'"))
        return sa_aipp_refuse_next(text, "a string in quotes for", name);
    do {
        SA_TRY(read_one_string(text, name, content));
    } while (is_one_of(sa_aipp_text_skip_blanks(text), "\"'"));
    if (content->failed)
        return SA_FAIL(ACL_ERROR_GE_MEMORY_ALLOCATION, "out of memory for %s", name);
    return ACL_SUCCESS;
}
