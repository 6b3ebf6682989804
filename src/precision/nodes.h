// What matters about each node when a model runs in fp16.
#pragma once

#include "onnx/graph.h"
#include "precision/rounding.h"

// Fills in the nodes, which then no longer need the graph. A call of one of the model's functions
// counts as one node, as if it were fused.
aclError sa_rounding_describe_nodes(sa_rounding *self, const sa_graph *graph);
// Keeps exactly the nodes that a list of precision/keep_list.h holds.
SA_TOOL_API void sa_rounding_keep(sa_rounding *self, const char *list);
SA_TOOL_API void sa_rounding_warn_of_unknown_nodes(const sa_rounding *self, const sa_buffer *list);

// `names` has a space before and after each.
bool sa_op_is_one_of(sa_bytes op_type, const char *names);
