// The element type of each of a graph's values.
#pragma once

#include "onnx/graph.h"

enum { SA_TYPE_UNKNOWN = 0, SA_TYPE_FLOAT = 1, SA_TYPE_FLOAT16 = 10, SA_TYPE_NO_TENSOR = 255 };

// Gives each value's TensorProto.DataType. Only those within subgraphs may stay unknown.
aclError sa_graph_infer_types(const sa_graph *graph, uint8_t *out_types);
