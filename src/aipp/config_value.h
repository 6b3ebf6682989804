// The words, numbers and strings of a config file. Each reader starts at the text's next character.
#pragma once

#include "aipp/config_text.h"

// A name, a number or another run of letters, digits, '_' and '.'.
typedef struct sa_aipp_word {
    char text[128]; // Empty if the next character starts no word.
    sa_aipp_place place;
} sa_aipp_word;

aclError sa_aipp_read_word(sa_aipp_text *text, sa_aipp_word *out_word);

// Reads the value of a field that is not a string. The caller has selected the C locale.
aclError sa_aipp_read_value(sa_aipp_text *text, int field, double *out_value);
// Appends the content of one or more adjacent strings.
aclError sa_aipp_read_string(sa_aipp_text *text, int field, sa_buffer *content);

// Whether the word is `known`; with a warning if it is in another letter case.
bool sa_aipp_word_is(sa_aipp_text *text, const sa_aipp_word *word, const char *known);

// Of `best`, which may be NULL, and `other`, the one that is fewer edits away from the word.
const char *sa_aipp_nearer_word(const sa_aipp_word *word, const char *best, const char *other);

// Refuses the next character, saying what was expected in its place, and after which name.
aclError sa_aipp_refuse_next(const sa_aipp_text *text, const char *expected, const char *name);
