// The code that a program needs for dynamic AIPP. It holds numbers only, and no text of the user's.
#pragma once

#include "aipp_options.h"

typedef struct cli_program {
    const cli_aipp_options *options;
    const cli_target *target;
    bool has_vpc;
    sa_aipp_settings settings; // What is left for AIPP.
} cli_program;

// With `any_size`, there is a VPC step even if the options' source needs none.
cli_program cli_program_for(const cli_aipp_options *options, const cli_target *target,
                            bool any_size);
void cli_program_write(const cli_program *program, bool in_python, sa_buffer *text);
