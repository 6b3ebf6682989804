// How far two arrays are apart, and whether that passes.
#pragma once

#include "options.h"

typedef struct cli_values {
    aclDataType type;
    const uint8_t *data;
} cli_values;

typedef struct cli_difference {
    double largest_error, cosine;
    bool not_finite;             // A NaN or an infinity has no match.
    bool channels_seem_reversed; // They are images, and far closer with red and blue exchanged.
} cli_difference;

typedef struct cli_limits {
    double tolerance, cosine; // Infinite where none was given.
} cli_limits;

// Exact for 64-bit integers too.
long double cli_element(aclDataType type, const uint8_t *data, size_t index);
// Dims of 1 do not count.
bool cli_same_shape(const int64_t *a, size_t a_rank, const int64_t *b, size_t b_rank);
// Where both sides have a NaN or the same infinity, they agree.
cli_difference cli_measure(cli_values a, cli_values b, const int64_t *dims, size_t rank);

// Follows --tolerance and --cosine.
aclError cli_get_limits(const cli_call *call, cli_limits *out_limits);
// If it fails, says why on standard error. `subject` names what was compared.
bool cli_passes(const cli_limits *limits, const cli_difference *difference, const char *subject);

#define CLI_USAGE_LIMITS                                                           \
    {CLI_TOLERANCE, "X", "ends with status 3 if an element is off by more"},       \
    {                                                                              \
        CLI_COSINE, "X", "ends with status 3 if the cosine is less, such as 0.999" \
    }
