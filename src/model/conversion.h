// The steps of a conversion, and what they share.
#pragma once

#include "model/convert.h"
#include "model/graph.h"
#include "model/status.h"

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
    bool *needed; // As sa_graph_needed_for gives it.
} sa_conversion;

// In this order:
aclError sa_convert_read_aipp(sa_conversion *self);
aclError sa_convert_inputs(sa_conversion *self);
aclError sa_convert_gears(sa_conversion *self);
aclError sa_convert_attach_aipp(sa_conversion *self); // It completes the signature's inputs.
aclError sa_convert_outputs(sa_conversion *self);
aclError sa_convert_settle_shapes(sa_conversion *self);

// Appends the model with its new inputs and outputs, and without what those no longer need.
void sa_rewrite_model(const sa_conversion *self, sa_buffer *out);
// The same for asking the engine about a gear, which may be SA_NO_GEAR. The outputs state no type,
// and are followed by their shapes, whose own lengths tell a scalar from an unknown rank.
// Weights that are flagged in `withheld`, which may be NULL, become inputs.
void sa_rewrite_probe(const sa_conversion *self, size_t gear, const bool *withheld, sa_buffer *out);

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
