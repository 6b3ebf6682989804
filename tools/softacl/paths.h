// Lists of files. Start from {0}, and free a list even after a failure.
#pragma once

#include "options.h"

typedef struct cli_paths {
    char **items;
    size_t count, capacity;
} cli_paths;

// `folder` may be empty.
aclError cli_paths_add(cli_paths *paths, const char *folder, const char *name);
// Adds a file, or to an empty list a folder's pictures, arrays and raw files in natural order.
aclError cli_paths_expand(const char *operand, cli_paths *paths);
void cli_paths_free(cli_paths *paths);
