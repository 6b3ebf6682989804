// Where a loaded model's values are rounded to fp16, and what has been seen there.
#pragma once

#include "base/object.h"
#include "engine/hook.h"
#include "precision/mode.h"

#define SA_NO_NODE UINT32_MAX

// These stand beside the nodes of onnx/graph.h.
typedef struct sa_rounded_node {
    char *name, *op_type; // One without a name is called <op_type>_<position>.
    uint32_t parent;      // The node whose subgraph holds it, or SA_NO_NODE.
    uint32_t top;         // It, or its ancestor, in the main graph.
    bool is_nameable;     // A line of --keep_dtype can name it.
    bool is_exempt;       // It needs no input's data, so a chip's compiler computes it in advance.
    bool is_matrix, only_moves;
    bool spares_inputs, spares_outputs;
    bool is_in_norm; // Of a spelt-out LayerNorm or RMSNorm, which a chip may fuse.
    bool is_kept;
} sa_rounded_node;

// A value on its way into a node, or out of it.
typedef struct sa_rounding_point {
    uint32_t node;
    uint32_t producer; // Of an input: the node that computes it, or SA_NO_NODE.
    bool is_output, rounds;
    // Of a study's reference runs. Otherwise only of values that have overflowed.
    _Atomic float largest;
    // In a study, for the outputs of the main graph's nodes:
    float *samples;
    size_t count;
    double error; // Of the latest comparing run.
} sa_rounding_point;

typedef enum sa_rounding_phase {
    SA_PHASE_ROUND,
    SA_PHASE_REFERENCE, // Nothing is rounded, and the values are recorded.
    SA_PHASE_COMPARE,   // They are rounded, and held against that record.
} sa_rounding_phase;

typedef struct sa_rounding {
    sa_object object;
    sa_engine_hook hook;
    sa_rounded_node *nodes;
    sa_rounding_point *points; // By the hook's IDs, in the order of the graph.
    size_t node_count, point_capacity;
    // A study has a point on every edge, so that between its runs these fields, and which nodes are
    // kept, may change.
    bool is_study;
    sa_rounding_scope scope;
    bool saturates;
    sa_rounding_phase phase;
    atomic_bool has_overflowed, has_warned;
} sa_rounding;

// Returns NULL with a message.
sa_rounding *sa_rounding_new(void);
bool sa_rounding_applies(const sa_rounding *self, uint32_t node, bool to_outputs);
// Brings the points in line with the scope and the kept nodes.
SA_TOOL_API void sa_rounding_update(sa_rounding *self);
void sa_rounding_note_overflow(sa_rounding *self, sa_rounding_point *point, float largest);
// After each run. It warns of the first overflow.
aclError sa_rounding_conclude_run(sa_rounding *self);
