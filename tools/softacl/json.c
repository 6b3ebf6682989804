#include "json.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "console.h"

static char closers[16];
static size_t depth;
static bool has_members;

static void put_character(const char *text, size_t length, uint32_t code)
{
    char character[5] = "", printable[32];
    memcpy(character, text, length);
    if (code == '"' || code == '\\')
        printf("\\%s", character);
    else if (code == '\n')
        fputs("\\n", stdout);
    else if (strcmp(sa_printable(printable, sizeof printable, character), character) != 0)
        printf("\\u%04x", code); // JSON allows some that would harm a terminal.
    else
        fputs(character, stdout);
}

static void put_string(const char *text)
{
    putchar('"');
    for (size_t left = strlen(text); left > 0;) {
        uint32_t code;
        size_t length = sa_utf8_decode(text, left, &code);
        if (length)
            put_character(text, length, code);
        else
            fputs("\\ufffd", stdout);
        text += sa_max(length, 1);
        left -= sa_max(length, 1);
    }
    putchar('"');
}

static void begin_value(const char *key)
{
    cli_progress_clear();
    if (depth > 0)
        printf("%s\n%*s", has_members ? "," : "", (int)(2 * depth), "");
    if (key) {
        put_string(key);
        fputs(": ", stdout);
    }
    has_members = true;
}

static void open_container(const char *key, char opener, char closer)
{
    assert(depth < sizeof closers);
    begin_value(key);
    putchar(opener);
    closers[depth++] = closer;
    has_members = false;
}

void cli_json_object(const char *key)
{
    open_container(key, '{', '}');
}

void cli_json_array(const char *key)
{
    open_container(key, '[', ']');
}

void cli_json_end(void)
{
    depth--;
    if (has_members)
        printf("\n%*s", (int)(2 * depth), "");
    printf("%c%s", closers[depth], depth ? "" : "\n");
    has_members = true;
}

void cli_json_string(const char *key, const char *text)
{
    begin_value(key);
    if (text)
        put_string(text);
    else
        fputs("null", stdout);
}

void cli_json_integer(const char *key, int64_t value)
{
    begin_value(key);
    printf("%jd", (intmax_t)value);
}

void cli_json_number(const char *key, double value)
{
    begin_value(key);
    if (isfinite(value))
        printf("%.9g", value);
    else
        fputs("null", stdout);
}

void cli_json_bool(const char *key, bool value)
{
    begin_value(key);
    fputs(value ? "true" : "false", stdout);
}

void cli_json_integers(const char *key, const int64_t *values, size_t count)
{
    begin_value(key);
    putchar('[');
    for (size_t i = 0; i < count; i++)
        printf("%s%jd", i ? ", " : "", (intmax_t)values[i]);
    putchar(']');
}
