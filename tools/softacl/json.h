// Builds one JSON value, and prints it at its end. A `key` is NULL within an array, and at the top.
#pragma once

#include "tool_api.h"

extern bool cli_json_failed; // Memory ran out, or the value could not be written.

void cli_json_object(const char *key);
void cli_json_array(const char *key);
// Closes the innermost object or array.
void cli_json_end(void);

// NULL gives null. A byte that is not UTF-8 becomes U+FFFD.
void cli_json_string(const char *key, const char *text);
void cli_json_integer(const char *key, int64_t value);
// NaN and the infinities give null.
void cli_json_number(const char *key, double value);
void cli_json_bool(const char *key, bool value);
void cli_json_integers(const char *key, const int64_t *values, size_t count);
