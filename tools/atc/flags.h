// atc's command line.
#pragma once

#include "tool_api.h"

// Each value points into the arguments, and is NULL if the flag is absent or empty.
typedef struct atc_flags {
    const char *model, *output, *framework, *mode, *singleop;
    const char *host_env_os, *host_env_cpu;
    const char *is_input_adjust_hw_layout, *is_output_adjust_hw_layout;
    sa_convert_options convert;
    bool help;
} atc_flags;

// One flag with its value, which is NULL for a flag that has none.
typedef struct atc_flag {
    const char *name;
    int name_length;
    const char *value;
    bool is_stray; // A word that is no flag, and no flag's value. It is all in `name`.
} atc_flag;

// Takes the next flag off the NULL-ended `*arguments`.
bool atc_next_flag(char ***arguments, atc_flag *out_flag);
bool atc_flag_is(const atc_flag *flag, const char *name);

// Both fail with a message.
aclError atc_parse_flags(char **arguments, atc_flags *out_flags);
// The rules that need no model. `advice` may get further lines to show.
aclError atc_check_flags(const atc_flags *flags, char **arguments, sa_buffer *advice);

extern const char atc_usage[];

// Appends what to do about a model of another framework, with the command line for its export.
void atc_advise_export(const char *framework_name, const char *model, char **arguments,
                       sa_buffer *advice);
