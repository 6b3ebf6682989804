// Opens the model that is being converted, to ask the engine about its shapes.
#pragma once

#include "compiler/conversion.h"
#include "engine/engine.h"

// Flags each value that is large weights on which no shape can depend, and returns whether there
// are any. `out_withheld` starts out cleared.
bool sa_probe_choose_withheld(const sa_graph *graph, const bool *data_shaped, bool *out_withheld);

// A session that lacks the withheld weights opens in a fraction of the time. If a kernel insists on
// them, it gets them, and `probe->withheld` is cleared.
aclError sa_probe_open(const sa_conversion *conversion, sa_probe *probe, sa_purpose purpose,
                       sa_session **out_session);
