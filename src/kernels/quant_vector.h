// What each vector level's number formats are written with.
#pragma once

#include "kernels/float8.h"
#include "kernels/hifloat8.h"
#include "kernels/inline.h"
#include "kernels/quant.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared here.
#define SA_EACH_VECTOR(i) _Pragma("GCC unroll 4") for (int i = 0; i < 4; i++)
