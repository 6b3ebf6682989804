#include "check/fingerprint.h"

#include <zlib.h>

#include "base/arith.h"

enum { SHORTEST_PREFIX = 32 };

void sa_fingerprint_take(const uint8_t *data, size_t size, sa_fingerprint *out_fingerprint)
{
    sa_fingerprint *self = out_fingerprint;
    *self = (sa_fingerprint){.size = size};
    while (self->uniform_bytes < size && data[self->uniform_bytes] == data[0])
        self->uniform_bytes++;
    size_t done = 0;
    for (size_t end = SHORTEST_PREFIX; end <= size && self->prefix_count < SA_MAX_PREFIXES;
         done = end, end += end / 8) {
        self->whole = (uint32_t)crc32_z(self->whole, data + done, end - done);
        self->prefixes[self->prefix_count++] = self->whole;
    }
    self->whole = (uint32_t)crc32_z(self->whole, data + done, size - done);
}

bool sa_fingerprints_match(const sa_fingerprint *a, const sa_fingerprint *b)
{
    if (a->size == b->size)
        return a->whole == b->whole;
    size_t shared = sa_min(a->prefix_count, b->prefix_count);
    return shared > 0 && a->prefixes[shared - 1] == b->prefixes[shared - 1] &&
           a->uniform_bytes == b->uniform_bytes && a->uniform_bytes < sa_min(a->size, b->size);
}
