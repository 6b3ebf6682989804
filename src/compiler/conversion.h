// The steps of a conversion, and what they share.
#pragma once

#include "compiler/options.h"
#include "om/signature.h"
#include "onnx/graph.h"
#include "onnx/status.h"

#define SA_RANK_UNKNOWN SIZE_MAX

// These stand beside the signature's inputs and outputs.
typedef struct sa_source_input {
    uint32_t value;
    aclDataType type; // The model's own.
    sa_bytes shape;   // As the model states it; its data is NULL if even the rank is unknown.
    bool listed;      // In --input_shape.
    bool has_range;   // One of its dims was given as low~high.
    bool fp16;        // In --input_fp16_nodes.
} sa_source_input;

typedef struct sa_source_output {
    uint32_t value;
    const char *node;       // "node:k"
    aclDataType cast_to;    // Or ACL_DT_UNDEFINED.
    size_t stated_rank;     // In the ONNX file, or SA_RANK_UNKNOWN.
    const char *shape_name; // Of the tensor that holds its shape in a probe.
    bool rank_guessed;
} sa_source_output;

typedef struct sa_conversion {
    const sa_convert_options *options;
    sa_buffer *advice;
    sa_graph graph;
    sa_aipp_config aipp;
    aclFormat format; // Of --input_format.
    sa_signature *signature;
    sa_source_input *inputs;
    sa_source_output *outputs;
    bool reshaped; // Some input has, or may have, another shape than the file states.
    bool *needed;  // As sa_graph_needed_for gives it.
} sa_conversion;

// In this order:
aclError sa_convert_target(sa_conversion *self);
aclError sa_convert_read_aipp(sa_conversion *self);
aclError sa_convert_inputs(sa_conversion *self);
aclError sa_convert_gears(sa_conversion *self);
aclError sa_convert_attach_aipp(sa_conversion *self); // It completes the signature's inputs.
aclError sa_convert_outputs(sa_conversion *self);
aclError sa_convert_infer_shapes(sa_conversion *self);
void sa_convert_warn(const sa_conversion *self); // Of slips, and of what the named chip refuses.

// Appends the model with its new inputs and outputs, and without what those no longer need.
void sa_rewrite_model(const sa_conversion *self, sa_buffer *out);
// A part of the model, to ask the engine about.
typedef struct sa_probe {
    size_t gear;          // It may be SA_NO_GEAR.
    const bool *withheld; // Weights that become inputs. It may be NULL.
    const bool *kept;     // The values and nodes that it has.
    // Its outputs. With none, they are the model's, and then their shapes, whose own lengths tell
    // a scalar from an unknown rank.
    const uint32_t *values;
    size_t value_count;
} sa_probe;

typedef struct sa_probe_name {
    char text[48];
} sa_probe_name;

// The same for a probe, whose outputs state no type, and whose nodes all have names.
void sa_rewrite_probe(const sa_conversion *self, const sa_probe *probe, sa_buffer *out);
sa_probe_name sa_probe_output_name(size_t index);
bool sa_probe_withholds(const sa_probe *probe, const sa_graph *graph, sa_bytes weights);

// A node's name in two parts, for "%.*s%s". One without a name is <op_type>_<position>.
typedef struct sa_node_name {
    sa_bytes stem;
    char suffix[16];
} sa_node_name;

sa_node_name sa_name_of_node(const sa_node *node);
#define SA_UNNAMED " (unnamed)" // Follows such a name in a probe.

// A name, made of `base` and `role`, that no tensor has; or NULL, with a message.
char *sa_convert_new_name(sa_conversion *self, const char *base, const char *role, size_t index);
// Copies a name of the model for the signature.
aclError sa_convert_copy_name(sa_conversion *self, sa_bytes name, char **out_name);
// Adds a line to the advice.
void sa_convert_advise(sa_conversion *self, const char *format, ...) SA_PRINTF(2, 3);

// Takes the next item of a flag's list off `rest`, without the spaces around it. One separator may
// end the list.
bool sa_list_next(sa_bytes *rest, char separator, sa_bytes *out_item);
size_t sa_list_count(sa_bytes list, char separator);
// Splits at the last `separator` and trims both parts. Returns false if there is none.
bool sa_split_last(sa_bytes text, char separator, sa_bytes *out_before, sa_bytes *out_after);
