// Helpers for the number formats of every vector ISA.
#pragma once

#include "base/inline.h"
#include "kernels/quant/quant.h"
#include "tensor/float8.h"
#include "tensor/hifloat8.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared here.
#define SA_EACH_VECTOR(i) _Pragma("GCC unroll 4") for (int i = 0; i < 4; i++)

typedef enum sa_stores {
    SA_CACHED,
    SA_NON_TEMPORAL,       // Each block is aligned for the ISA's widest non-temporal store.
    SA_NON_TEMPORAL_BY_16, // Each is aligned to 16 bytes.
} sa_stores;
