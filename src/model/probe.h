// Opens the model that is being converted, to ask the engine about its shapes.
#pragma once

#include "model/conversion.h"
#include "model/engine.h"

// Flags each value that is large weights on which no shape can depend, and returns whether there
// are any. `out_withheld` starts out cleared.
bool sa_probe_choose_withheld(const sa_graph *graph, const bool *data_shaped, bool *out_withheld);

// `gear` may be SA_NO_GEAR. Unless `withheld` is NULL, the session may lack those weights. It then
// opens in a fraction of the time, and can infer but not run.
aclError sa_probe_open(const sa_conversion *conversion, size_t gear, const bool *withheld,
                       sa_session **out_session);
