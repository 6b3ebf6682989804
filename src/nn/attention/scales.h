// Phase 1's rules for the scales of an 8-bit cache.
#pragma once

#include "nn/attention/plan.h"
#include "nn/attention/signature.h"

// The rest of the plan is complete. `longest` is the largest length of the keys.
aclnnStatus sa_attention_plan_scales(sa_plan *plan, const sa_attention_signature *signature,
                                     int64_t longest);
