// The driver of attention. Its state is an sa_attention.
#pragma once

#include "nn/operator.h"

extern const sa_driver sa_attention_driver;

// Sets the cost and the scratch memory, which does not depend on the length of the keys.
void sa_attention_plan_work(sa_plan *whole, size_t longest);
