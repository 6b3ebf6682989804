// AIPP settings in words.
#pragma once

#include "options.h"

// The tensor that a model takes, for one image.
typedef struct cli_target {
    aclDataType type;
    int channels;
    sa_aipp_xy size; // 0 where it is not known yet.
    bool channels_last;
    int batch; // The model's largest, or 0.
} cli_target;

typedef struct cli_stage {
    const char *name;
    char text[256];
} cli_stage;

typedef struct cli_stages {
    cli_stage items[10];
    size_t count;
} cli_stages;

void cli_stages_add(cli_stages *stages, const char *name, const char *format, ...) SA_PRINTF(3, 4);
// Adds those that have an effect, for static settings that have been resolved.
void cli_stages_describe(cli_stages *stages, const sa_aipp_settings *settings,
                         const cli_target *target);

// A line for each, which starts with `prefix`.
void cli_stages_write(const cli_stages *stages, const char *prefix, sa_buffer *text);
void cli_stages_json(const cli_stages *stages);
