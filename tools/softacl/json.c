#include "json.h"

#include <assert.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "console.h"

static json_t *containers[16]; // The open ones. Only the outermost is owned.
static size_t depth;
bool cli_json_failed;

// Jansson takes only UTF-8, and names of files and tensors may hold any bytes.
static json_t *string_of(const char *text)
{
    sa_buffer valid = {0};
    for (size_t left = strlen(text), length; left > 0;
         text += sa_max(length, 1), left -= sa_max(length, 1)) {
        length = sa_utf8_decode(text, left, &(uint32_t){0});
        sa_buffer_append(&valid, length ? text : "\uFFFD", length ? length : 3);
    }
    json_t *string = valid.failed ? NULL : json_string(sa_buffer_text(&valid));
    sa_buffer_free(&valid);
    return string;
}

static json_t *add(const char *key, json_t *value)
{
    json_t *parent = depth > 0 ? containers[depth - 1] : NULL;
    bool added = depth == 0 ? value != NULL
                            : (key ? json_object_set_new(parent, key, value)
                                   : json_array_append_new(parent, value)) == 0;
    cli_json_failed |= !added;
    return added ? value : NULL;
}

static void begin(const char *key, json_t *container)
{
    assert(depth < SA_COUNT(containers));
    container = add(key, container);
    containers[depth++] = container;
}

void cli_json_object(const char *key)
{
    begin(key, json_object());
}

void cli_json_array(const char *key)
{
    begin(key, json_array());
}

void cli_json_end(void)
{
    if (--depth > 0)
        return;
    cli_progress_clear();
    // Escaping all but ASCII keeps characters that would harm a terminal out of the output.
    cli_json_failed = cli_json_failed ||
                      json_dumpf(containers[0], stdout,
                                 JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9)) != 0;
    putchar('\n');
    json_decref(containers[0]);
}

void cli_json_string(const char *key, const char *text)
{
    add(key, text ? string_of(text) : json_null());
}

void cli_json_integer(const char *key, int64_t value)
{
    add(key, json_integer(value));
}

void cli_json_number(const char *key, double value)
{
    add(key, isfinite(value) ? json_real(value) : json_null());
}

void cli_json_bool(const char *key, bool value)
{
    add(key, json_boolean(value));
}

void cli_json_integers(const char *key, const int64_t *values, size_t count)
{
    cli_json_array(key);
    for (size_t i = 0; i < count; i++)
        cli_json_integer(NULL, values[i]);
    cli_json_end();
}
