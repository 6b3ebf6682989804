// One thread's state while it works on a tile.
#pragma once

#include <stdalign.h>

#include "kernels/kernels.h"
#include "nn/attention/cache.h"

enum { SA_ATTENTION_TILE_ROWS = 96 };

// The rows are `heads` neighbouring query heads of each of `tokens` neighbouring queries.
typedef struct sa_attention_tile {
    size_t batch, first_head, heads, first_token, tokens;
} sa_attention_tile;

enum { SA_KEY_BLOCK = 128, SA_SCORE_PITCH = SA_KEY_BLOCK + 16 };

typedef struct sa_row_state {
    float maximum;
    double sum;         // Of exp(score - maximum).
    float key_shift;    // What the keys' offsets add to each score, or multiply by if they vary by
                        // token.
    double value_shift; // The weighted sum of the values' offsets, if they vary by token.
    const float *bias;  // For the current block.
} sa_row_state;

// It starts a thread's scratch memory, and its pointers lead to the rest.
typedef struct sa_attention_work {
    alignas(64) float scores[SA_ATTENTION_TILE_ROWS][SA_SCORE_PITCH];
    float biases[SA_ATTENTION_TILE_ROWS][SA_KEY_BLOCK];
    // One for each key of the block.
    float zeros[SA_KEY_BLOCK], key_factors[SA_KEY_BLOCK], key_offsets[SA_KEY_BLOCK];
    float value_factors[SA_KEY_BLOCK], value_offsets[SA_KEY_BLOCK], products[SA_KEY_BLOCK];
    sa_row_state states[SA_ATTENTION_TILE_ROWS];

    const sa_op_run *run;
    const sa_attention *plan;
    const sa_kernels *kernels;
    sa_attention_tile tile;
    sa_cache_head keys, values;
    size_t rows; // Those that are within the batch's length of queries.
    size_t key_length;
    size_t channels, width; // The second is rounded up to a multiple of 16.
    sa_packed_rows queries;
    float *buffer;                 // For the matrix kernel.
    float *sums;                   // `width` for each row.
    float *row, *scales, *offsets; // One for each channel.
    float *staged;                 // A block of keys or values, as FLOAT.
    uint16_t *decoded;             // The same in 16 bits, for 8-bit floats.
} sa_attention_work;
