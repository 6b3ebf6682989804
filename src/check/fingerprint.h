// Tells whether memory still holds the picture that DVPP wrote, since the program's own stores are
// not seen. The reader and the writer may assume different sizes, so many prefixes are summed.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SA_MAX_PREFIXES = 160 }; // Each is an eighth longer than the last, which reaches 4 GiB.

typedef struct sa_fingerprint {
    size_t size;
    size_t uniform_bytes; // How many from the start equal the first.
    uint32_t whole, prefixes[SA_MAX_PREFIXES];
    size_t prefix_count;
} sa_fingerprint;

void sa_fingerprint_take(const uint8_t *data, size_t size, sa_fingerprint *out_fingerprint);
// False when unsure: pictures of two sizes that share nothing but one repeated byte may be
// different.
bool sa_fingerprints_match(const sa_fingerprint *a, const sa_fingerprint *b);
