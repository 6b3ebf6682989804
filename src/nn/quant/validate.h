// The phase-1 rules of the quantising operators.
#pragma once

#include "nn/quant/driver.h"
#include "nn/validate.h"

// The scales have one element, or one for each position of `view` along the plan's channel axis.
aclnnStatus sa_validate_channels(const sa_quant_plan *plan, const sa_view *view);

// The shapes of the indices, the source and the destination suit the plan's scatter axis.
aclnnStatus sa_validate_scatter(const sa_quant_plan *plan);

// Sets the rounding for the plan's destination. `nearest` is the operator's word for ties to even;
// `directed` says that it also offers floor, ceil and trunc.
aclnnStatus sa_validate_round_mode(sa_quant_plan *plan, const char *mode, const char *nearest,
                                   bool directed);
