// Phase 1 of the attention operators.
#pragma once

#include "nn/attention/signature.h"
#include "nn/operator.h"

aclnnStatus sa_attention_prepare(sa_plan *plan, const sa_attention_signature *signature);
