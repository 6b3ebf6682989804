// The driver of the operators that quantise, dequantise and scatter.
#pragma once

#include "nn/quant/plan.h"

extern const sa_driver sa_quant_driver;

// Starts the plan's state, with the types of `dst` and `src`. The other views may be NULL.
sa_quant_plan *sa_quant_begin(sa_plan *plan, const sa_quant_plan *views);
