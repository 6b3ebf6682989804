// Memory between two pages that fault, to catch stray reads where no sanitizer runs.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct guarded {
    uint8_t *start, *end;
} guarded;

// At least `size` bytes, filled from `seed`.
guarded guarded_new(size_t size, uint64_t seed);
void guarded_free(guarded memory);

// `size` bytes that touch one of the two guards.
static inline uint8_t *guarded_edge(guarded memory, size_t size, bool at_end)
{
    return at_end ? memory.end - size : memory.start;
}
