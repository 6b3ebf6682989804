// Tells checked mode which bytes a plan uses. `spans` has one open span for each view.
#pragma once

#include "check/check.h"
#include "nn/quant/driver.h"
#include "runtime/memory/span.h"

// Every view but a scatter's destination.
void sa_touch_views(sa_deed *deed, const sa_plan *plan, const sa_span spans[SA_ROLE_COUNT]);

// The rows that a scatter has just written.
void sa_touch_targets(sa_deed *deed, const sa_plan *plan, const sa_span spans[SA_ROLE_COUNT]);
