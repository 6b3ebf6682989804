// Hints that bytes will be read soon. They may lie outside any object, so their address is worked
// out as a number. GCC drops a call to a function that only prefetches, unless it is inlined first.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/inline.h"

enum { SA_CACHE_LINE = 64 };

SA_INLINE void sa_prefetch(const void *base, size_t offset)
{
    __builtin_prefetch((const void *)((uintptr_t)base + offset));
}

SA_INLINE void sa_prefetch_bytes(const void *base, size_t offset, size_t size)
{
    for (size_t at = 0; at < size; at += SA_CACHE_LINE)
        sa_prefetch(base, offset + at);
}
