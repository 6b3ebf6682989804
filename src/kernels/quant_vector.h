// What each vector level's number formats are written with.
#pragma once

#include "kernels/float8.h"
#include "kernels/hifloat8.h"
#include "kernels/inline.h"
#include "kernels/quant.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared here.
#define SA_EACH_VECTOR(i) _Pragma("GCC unroll 4") for (int i = 0; i < 4; i++)

typedef enum sa_stores {
    SA_CACHED,
    SA_STREAMED,       // Each block is aligned for the level's widest streaming store.
    SA_STREAMED_BY_16, // Each is aligned to 16 bytes.
} sa_stores;
