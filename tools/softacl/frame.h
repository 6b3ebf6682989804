// Frames: the bytes that a program would hand to AIPP.
#pragma once

#include "files.h"
#include "fit.h"
#include "stages.h"

// These leave `*value` as it is if the option was not given.
aclError cli_get_format(const cli_call *call, sa_frame_format *value);
aclError cli_get_standard(const cli_call *call, sa_standard_id *value);

// How a picture becomes a frame.
typedef struct cli_framing {
    sa_frame_format format;
    sa_standard_id standard;
    sa_fit fit;
    bool fit_given;
    int border;
} cli_framing;

// Follows --format, --standard, --fit and --pad, and otherwise gives what the settings expect.
aclError cli_choose_framing(const cli_call *call, const sa_aipp_common *common,
                            cli_framing *out_framing);

// How many frames a file holds. A picture is one.
aclError cli_count_frames(const cli_input *input, const sa_aipp_common *common, size_t *out_count);
// Whether it is an array whose dims cut across the frames' pixels or rows, as those of CHW do.
bool cli_is_misshapen(const cli_input *input, const sa_aipp_common *common);
// Turns a picture into raw bytes, and says how if `stages` is not NULL. Other kinds stay as they
// are, but are refused if they are misshapen.
aclError cli_make_frame(cli_input *input, const sa_aipp_settings *settings,
                        const cli_framing *framing, cli_stages *stages);

#define CLI_STANDARD_NAMES "jpeg, bt601, bt709 or bt709-full"
