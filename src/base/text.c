#include "base/text.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static locale_t c_locale;

static void create_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t sa_locale_push(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_c_locale);
    return uselocale(c_locale);
}

void sa_locale_pop(locale_t before)
{
    uselocale(before);
}

size_t sa_utf8_decode(const char *text, size_t available, uint32_t *out_code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (available == 0)
        return 0;
    uint8_t lead = (uint8_t)text[0];
    size_t length = lead < 0x80 ? 1 : lead < 0xC0 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (length == 0 || length > available || lead >= 0xF8)
        return 0;
    uint32_t code = length == 1 ? lead : lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3F);
    }
    if (code < smallest[length] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return 0;
    *out_code = code;
    return length;
}

// Besides C0 and C1: line separators, and the marks that reorder what a terminal shows.
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

const char *sa_printable(char *out, size_t size, const char *text)
{
    static const char ellipsis[] = "...";
    size_t used = 0;
    for (size_t left = strlen(text); left > 0;) {
        uint32_t code = 0;
        size_t length = sa_utf8_decode(text, left, &code);
        bool plain = length > 0 && !is_control(code);
        size_t taken = plain ? length : 1, written = plain ? length : 4;
        if (used + written + (left > taken ? sizeof ellipsis : 1) > size) {
            memcpy(out + used, ellipsis, sizeof ellipsis);
            return out;
        }
        if (plain)
            memcpy(out + used, text, length);
        else
            snprintf(out + used, 5, "\\x%02X", (uint8_t)*text);
        used += written;
        text += taken;
        left -= taken;
    }
    out[used] = '\0';
    return out;
}

void sa_format_printable(char *out, size_t size, const char *format, va_list arguments)
{
    char raw[4096] = "";
    locale_t before = sa_locale_push();
    vsnprintf(raw, sizeof raw, format, arguments);
    sa_locale_pop(before);
    sa_printable(out, size, raw);
}

sa_dims_text sa_format_dims(const int64_t *dims, size_t rank)
{
    enum { ROOM_FOR_ONE_MORE = 32 };
    sa_dims_text result = {"["};
    size_t used = 1, shown = 0;
    for (; shown < rank && used + ROOM_FOR_ONE_MORE < sizeof result.text; shown++)
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%" PRId64,
                                 shown ? ", " : "", dims[shown]);
    snprintf(result.text + used, sizeof result.text - used, "%s]", shown < rank ? ", ..." : "");
    return result;
}
