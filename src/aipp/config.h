// The config file of `atc --insert_op_conf`, and what it means for a model's inputs.
// Functions fail with ACL_ERROR_INVALID_PARAM or ACL_ERROR_GE_MEMORY_ALLOCATION, and a message
// that starts "line L, column C: ". The caller adds the file's name.
#pragma once

#include "aipp/settings.h"
#include "base/buffer.h"

enum {
    SA_AIPP_MAX_CONFIG_BYTES = 1 << 20,
    SA_AIPP_MAX_OPS = 1024,
    SA_AIPP_FIELD_SLOTS = 64, // At least the number of fields of a block.
};

// From 1, in characters. Line 0 means "not in a file".
typedef struct sa_aipp_place {
    uint32_t line, column;
} sa_aipp_place;

enum { SA_AIPP_STATIC = 1, SA_AIPP_DYNAMIC = 2 };

// One aipp_op block, with its defaults applied and whatever has no effect cleared.
typedef struct sa_aipp_op {
    int32_t mode;                // SA_AIPP_STATIC or SA_AIPP_DYNAMIC.
    uint32_t input_rank;         // The target's position, unless `input_name` is set.
    char *input_name;            // NULL if not given. The config owns it.
    bool first_edge_only;        // input_edge_idx was given.
    uint32_t max_src_image_size; // Dynamic mode only.
    sa_aipp_settings settings;   // Static mode only. Sizes of 0 await sa_aipp_op_resolve.
    sa_aipp_place start, fields[SA_AIPP_FIELD_SLOTS]; // For messages.
} sa_aipp_op;

typedef struct sa_aipp_config {
    sa_aipp_op *ops; // In the order of the file.
    size_t count;
} sa_aipp_config;

// Appends a line to `warnings`, unless that is NULL, for each kind of spelling that it tolerates
// and the vendor's tool may not, and for a file with no block. After a failure there is nothing to
// free.
SA_TOOL_API aclError sa_aipp_config_parse(const void *bytes, size_t size, sa_buffer *warnings,
                                          sa_aipp_config *out_config);
SA_TOOL_API void sa_aipp_config_free(sa_aipp_config *config);

// Appends one block, which parses back to the same op. Equal ops give equal text, so this is also
// how a model file stores them. Only `mode` and what that mode uses need be set.
SA_TOOL_API void sa_aipp_op_write(const sa_aipp_op *op, sa_buffer *text);

// Gives, for each op, the position of its target among a model's inputs.
SA_TOOL_API aclError sa_aipp_config_find_targets(const sa_aipp_config *config,
                                                 const char *const *input_names, size_t input_count,
                                                 size_t *out_positions);

// What the rules ask about the model input that an op is attached to.
typedef struct sa_aipp_target {
    const char *name;
    aclDataType type;
    size_t rank;
    int64_t dims[4];  // N, C, H and W, if the rank is 4. Negative where a dim has gears or a range.
    bool ranged[4];   // The dim has a range.
    size_t consumers; // The nodes that read it.
    bool channels_last;
    bool other_layout; // --input_format is NCDHW.
    bool fp16_node;    // It is listed in --input_fp16_nodes.
    bool dynamic_dims; // --dynamic_dims is in use.
} sa_aipp_target;

// Whether the op can be attached at all, in either mode.
SA_TOOL_API aclError sa_aipp_op_check_target(const sa_aipp_op *op, const sa_aipp_target *target);

// Holds the numbers of the normalisation, in an op that came from no file, against their ranges.
SA_TOOL_API aclError sa_aipp_op_check_normalisation(const sa_aipp_op *op);

// Derives and checks the static settings for a model input of this type, width and height. With
// image-size gears, call it for each gear, with `size_gear` set.
SA_TOOL_API aclError sa_aipp_op_resolve(const sa_aipp_op *op, aclDataType type, int64_t width,
                                        int64_t height, bool size_gear,
                                        sa_aipp_settings *out_settings);
