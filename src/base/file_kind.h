// Tells what a file plainly is from how it starts, so that it is never read as something else.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/attributes.h"

// Such as "a Git LFS pointer", with advice after a semicolon where there is any; or NULL.
const char *sa_file_kind(const void *bytes, size_t size);

// Whether the bytes are printable UTF-8, or UTF-16 with its mark. It reads at most 64 KiB.
bool sa_file_is_text(const void *bytes, size_t size);
