// ONNX operators that only the vendor's compiler knows.
#pragma once

#include "onnx/graph.h"

// If a node that is `needed` uses one, reports them all and returns true.
bool sa_report_ascend_ops(const sa_graph *graph, const bool *needed);
