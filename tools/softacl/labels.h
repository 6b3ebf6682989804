// The names of a model's classes, one on each line.
#pragma once

#include "options.h"

typedef struct cli_labels {
    sa_buffer text;
    const char **lines; // Up to the last that is not blank.
    size_t line_count;
    const char **names; // Those that are not blank.
    size_t count;
} cli_labels;

// Free the result even after a failure.
aclError cli_labels_read(const char *path, cli_labels *out_labels);
void cli_labels_free(cli_labels *labels);

// A blank line is a class without a name if that makes the count right. NULL if nothing does.
const char **cli_labels_for(const cli_labels *labels, size_t classes);
