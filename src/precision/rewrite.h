// Puts the hook's operator wherever a value is to be rounded.
#pragma once

#include "onnx/graph.h"
#include "precision/rounding.h"

// Appends the new model, and makes the points. The nodes, the scope and the kept ones are set.
aclError sa_rounding_rewrite(sa_rounding *rounding, const sa_graph *graph, sa_buffer *out);
