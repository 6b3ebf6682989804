// Attention for a tile of query rows that share one head of the cache. It goes through the keys in
// blocks with an online softmax, so it holds neither all the scores nor an expanded cache.
#pragma once

#include "nn/attention/work.h"

size_t sa_attention_tile_scratch(size_t rows, size_t channels);
// A row's result does not depend on which others are in its tile.
void sa_attention_run_tile(const sa_op_run *run, sa_attention_tile tile, uint8_t *scratch);
