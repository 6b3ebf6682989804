// Commands, their options, and the values that people type.
#pragma once

#include "tool_api.h"

enum { CLI_EXIT_FAILED = 1, CLI_EXIT_MISUSE = 2, CLI_EXIT_DIFFERENT = 3 };

// Commands fail as the library does. This status marks a fault in the command line itself.
enum { CLI_ERROR_MISUSE = -2 };
#define CLI_MISUSE(...) SA_FAIL(CLI_ERROR_MISUSE, __VA_ARGS__)
#define CLI_FAIL(...) SA_FAIL(ACL_ERROR_INVALID_PARAM, __VA_ARGS__)
#define CLI_NO_MEMORY() SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is not enough memory")

typedef enum cli_option {
    CLI_END,
    CLI_AIPP,
    CLI_BATCH,
    CLI_BLOCK,
    CLI_CHANNELS,
    CLI_CHART,
    CLI_CODE,
    CLI_COSINE,
    CLI_DYNAMIC,
    CLI_EXPECT,
    CLI_FIT,
    CLI_FORMAT,
    CLI_IMAGENET,
    CLI_JSON,
    CLI_KEEP_DTYPE,
    CLI_LABELS,
    CLI_LAYOUT,
    CLI_MEAN,
    CLI_MINIMAL,
    CLI_MODE,
    CLI_MODEL,
    CLI_ORDER,
    CLI_OUTPUT,
    CLI_PAD,
    CLI_RANGE,
    CLI_REPEAT,
    CLI_SIZE,
    CLI_SOC,
    CLI_SOFTMAX,
    CLI_SOURCE,
    CLI_STANDARD,
    CLI_STD,
    CLI_STRIDE,
    CLI_TOLERANCE,
    CLI_TOP,
    CLI_TYPE,
    CLI_OPTION_COUNT,
} cli_option;

// An option as one command takes it.
typedef struct cli_usage {
    cli_option option;
    const char *value; // What to call its value, or NULL if it takes none.
    const char *help;
} cli_usage;

typedef struct cli_call {
    // The values of each option, each followed by a zero byte. Only CLI_EXPECT may have several.
    sa_buffer values[CLI_OPTION_COUNT];
    char **operands; // Followed by NULL.
    size_t operand_count;
    bool help;
    int exit_status; // A command that succeeds may set it.
} cli_call;

typedef struct cli_command {
    const char *name, *summary, *operands, *examples;
    size_t least_operands, most_operands;
    bool runs_program;      // The first operand ends the options.
    const cli_usage *usage; // Up to CLI_END.
    aclError (*run)(cli_call *call);
} cli_command;

extern const cli_command cli_info, cli_inspect, cli_aipp, cli_config, cli_run, cli_compare,
    cli_precision, cli_check;

// Reorders `words`, which end in NULL. Free the call even after a failure.
aclError cli_parse(const cli_command *command, char **words, cli_call *out_call);
void cli_call_free(cli_call *call);
void cli_print_help(const cli_command *command);

// Without the dashes.
const char *cli_option_name(cli_option option);
// The first of `options`, which end in CLI_END, that was given; or CLI_END.
cli_option cli_first_given(const cli_call *call, const cli_option *options);

// NULL if the option was not given, and "" for one that takes no value.
static inline const char *cli_value(const cli_call *call, cli_option option)
{
    return (const char *)call->values[option].data;
}

// These leave `*value` as it is if the option was not given.
aclError cli_get_integer(const cli_call *call, cli_option option, int low, int high, int *value);
aclError cli_get_size(const cli_call *call, cli_option option, sa_aipp_xy *value);
// `words` ends in NULL. Each may hold several spellings, with "/" between them.
aclError cli_get_choice(const cli_call *call, cli_option option, const char *const *words,
                        int *value);
// Takes `count` numbers, or one that stands for all.
aclError cli_get_numbers(const cli_call *call, cli_option option, size_t count, double *values);

// Whether the text is meant as a size, rightly or not, and not as a file's name.
bool cli_looks_like_size(const char *text);
