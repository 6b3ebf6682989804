// AIPP settings from what people know about their pictures and their model.
#pragma once

#include "frame.h"

typedef struct cli_aipp_options {
    sa_frame_format format;
    sa_colour_order order;
    sa_standard_id standard;
    sa_fit fit;
    sa_aipp_op op;             // As a config would give it.
    sa_aipp_settings settings; // Resolved for the target.
} cli_aipp_options;

// Follows the options below, with --source, --format, --standard, --fit and --pad. The target has
// a size, and gets its channels if it has none. Without --source, frames have the target's size.
aclError cli_read_aipp_options(const cli_call *call, bool from_picture, cli_target *target,
                               cli_aipp_options *out_options);

// Whether a chip's dynamic AIPP cannot do the geometry: it does not resize, and its borders are
// zeros, and narrow.
bool cli_needs_vpc(const sa_aipp_settings *settings);
// The pixel that is normalised to the border's value, as nearly as one can be.
int cli_border_level(const sa_aipp_settings *settings, aclDataType type, size_t channel);

// Says so if the scaling of a float model was left to the default.
void cli_note_default_scaling(const cli_call *call, aclDataType type);

#define CLI_USAGE_COLOURS                                                                   \
    {CLI_MEAN, "R,G,B", "as in PyTorch's Normalize, in the model's order; default 0"},      \
        {CLI_STD, "R,G,B", "the same; default 1. One number stands for all channels"},      \
        {CLI_IMAGENET, NULL, "mean 0.485,0.456,0.406 and std 0.229,0.224,0.225"},           \
        {CLI_RANGE, "TOP", "what white is before mean and std apply: 1 (default), or 255"}, \
    {                                                                                       \
        CLI_ORDER, "ORDER", "the colours that the model takes: rgb (default), bgr or grey"  \
    }
