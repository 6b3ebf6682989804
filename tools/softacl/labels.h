// The names of a classifier's classes, from a text file with one on each line.
#pragma once

#include "options.h"

typedef struct cli_labels {
    sa_buffer text;
    const char **names;
    size_t count;
} cli_labels;

// Free the result even after a failure.
aclError cli_labels_read(const char *path, cli_labels *out_labels);
void cli_labels_free(cli_labels *labels);
