// A file that is read in two goes: first the parts that describe it, and the bulk only once those
// have been accepted. Mapping it would do that too, but would crash if the file were cut meanwhile.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/attributes.h"

// Results are 0, or an error for sa_file_problem. A zeroed one counts as finished.
typedef struct sa_lazy_file {
    uint8_t *data; // Bytes that have not been read are 0, and so is the one after the last.
    size_t size;
    // The rest is private.
    int descriptor, error;
    bool is_open;
    size_t reached;
    struct sa_file_gap *gaps;
    size_t gap_count, gap_capacity;
} sa_lazy_file;

// Opens a regular file of at most `limit` bytes (EFBIG otherwise). Close it even after a failure.
SA_TOOL_API int sa_lazy_open(const char *path, size_t limit, sa_lazy_file *out_file);
// Both only go forwards. The first reads on to `end` at least; the second leaves a gap up to it.
SA_TOOL_API int sa_lazy_reach(sa_lazy_file *file, size_t end);
void sa_lazy_skip_to(sa_lazy_file *file, size_t end);
// Reads the gaps and the rest. It also returns any earlier failure.
SA_TOOL_API int sa_lazy_finish(sa_lazy_file *file);
// Returns `data`, for the caller to sa_free.
SA_TOOL_API uint8_t *sa_lazy_close(sa_lazy_file *file);
