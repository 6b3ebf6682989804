// The model input that AIPP is to fill, as far as the command line tells of it.
#pragma once

#include "files.h"
#include "stages.h"

static inline bool cli_is_channel_count(int64_t dim)
{
    return dim >= 1 && dim <= SA_AIPP_CHANNELS;
}

// A dim as a side of a target.
static inline int32_t cli_side(int64_t dim)
{
    return dim < 0 ? 0 : (int32_t)sa_min((size_t)dim, INT32_MAX);
}

// Fills in an open width and height from --size. A size that the model has fixed must agree.
aclError cli_apply_size(const cli_call *call, cli_target *target);

// Follows --model, --size, --type and --channels. What they leave open is 0, but the type FLOAT.
// `op` says which input of the model is meant. If it is NULL, that is the first which can take an
// image, and `*out_position` gets its place.
aclError cli_get_target(const cli_call *call, const sa_aipp_op *op, cli_target *out_target,
                        size_t *out_position);

// Finds each block's input. `out_positions` has room for the config's count.
aclError cli_find_targets(const sa_aipp_config *config, const sa_signature *signature,
                          size_t *out_positions);

// Rounds up a picture's size as the format needs.
sa_aipp_xy cli_source_size(aclAippInputFormat format, const sa_image *picture);

// Resolves a block of the config at `path`. Where the target has no size, it gets the one that the
// block gives; then a block with no source size takes that of the picture.
aclError cli_resolve_block(const char *path, const sa_aipp_op *op, const cli_input *input,
                           cli_target *target, sa_aipp_settings *out_settings);

#define CLI_USAGE_TARGET                                                                   \
    {CLI_MODEL, "FILE", "an ONNX or .om file, for its size, type and channels"},           \
        {CLI_LAYOUT, "LAYOUT", "its layout: nchw (default) or nhwc"},                      \
        {CLI_SIZE, "WxH", "the size that the model takes"},                                \
        {CLI_TYPE, "TYPE", "the type that it takes: fp32 (default), fp16, uint8 or int8"}, \
    {                                                                                      \
        CLI_CHANNELS, "N", "its channels: by default 3, or 1 for grey"                     \
    }
// Warns of settings that are legal, and seldom meant.
void cli_review_block(const char *path, const sa_aipp_settings *settings, aclDataType type,
                      size_t channels);
