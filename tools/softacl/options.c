#include "options.h"

#include <stdio.h>
#include <string.h>

const char *cli_option_name(cli_option option)
{
    static const char *const names[CLI_OPTION_COUNT] = {
        [CLI_AIPP] = "aipp",         [CLI_BLOCK] = "block",
        [CLI_CHANNELS] = "channels", [CLI_BATCH] = "batch",
        [CLI_CODE] = "code",         [CLI_COSINE] = "cosine",
        [CLI_DYNAMIC] = "dynamic",   [CLI_LAYOUT] = "layout",
        [CLI_EXPECT] = "expect",     [CLI_FIT] = "fit",
        [CLI_FORMAT] = "format",     [CLI_IMAGENET] = "imagenet",
        [CLI_JSON] = "json",         [CLI_LABELS] = "labels",
        [CLI_MEAN] = "mean",         [CLI_MODEL] = "model",
        [CLI_ORDER] = "order",       [CLI_OUTPUT] = "output",
        [CLI_PAD] = "pad",           [CLI_RANGE] = "range",
        [CLI_REPEAT] = "repeat",     [CLI_SIZE] = "size",
        [CLI_SOFTMAX] = "softmax",   [CLI_SOURCE] = "source",
        [CLI_STANDARD] = "standard", [CLI_STD] = "std",
        [CLI_STRIDE] = "stride",     [CLI_TOLERANCE] = "tolerance",
        [CLI_TOP] = "top",           [CLI_TYPE] = "type",
        [CLI_SOC] = "soc",           [CLI_MODE] = "mode",
        [CLI_MINIMAL] = "minimal",   [CLI_KEEP_DTYPE] = "keep-dtype",
        [CLI_CHART] = "chart",
    };
    return names[option];
}

cli_option cli_first_given(const cli_call *call, const cli_option *options)
{
    while (*options != CLI_END && !cli_value(call, *options))
        options++;
    return *options;
}

static const cli_usage *find_usage(const cli_command *command, const char *word, size_t length)
{
    for (const cli_usage *usage = command->usage; usage->option != CLI_END; usage++) {
        const char *name = cli_option_name(usage->option);
        if (word[1] == '-' ? strlen(name) == length - 2 && !strncmp(word + 2, name, length - 2)
                           : usage->option == CLI_OUTPUT && length == 2 && word[1] == 'o')
            return usage;
    }
    return NULL;
}

// A list pasted from Python reaches us as several words.
static bool continues_list(cli_option option, const char *word)
{
    return (option == CLI_MEAN || option == CLI_STD) && word && strpbrk(word, "0123456789") &&
           word[strspn(word, "0123456789.,]) ")] == '\0';
}

// Moves `*cursor` past the option and its value.
static aclError take_option(const cli_command *command, char ***cursor, cli_call *call)
{
    const char *word = *(*cursor)++;
    size_t length = strcspn(word, "=");
    const cli_usage *usage = find_usage(command, word, length);
    if (!usage)
        return CLI_MISUSE("%.*s is not an option of this command", (int)sa_min(length, 200), word);
    const char *name = cli_option_name(usage->option);
    const char *value = word[length] ? word + length + 1 : NULL;
    if (!usage->value && value)
        return CLI_MISUSE("--%s takes no value", name);
    if (usage->value && !value && **cursor && strncmp(**cursor, "--", 2) != 0)
        value = *(*cursor)++;
    if (usage->value && (!value || !*value))
        return CLI_MISUSE("--%s needs a value, as in --%s %s", name, name, usage->value);
    if (cli_value(call, usage->option) && usage->option != CLI_EXPECT)
        return CLI_MISUSE("--%s is given twice", name);

    sa_buffer *values = &call->values[usage->option];
    sa_buffer_printf(values, "%s", value ? value : "");
    while (continues_list(usage->option, **cursor))
        sa_buffer_printf(values, " %s", *(*cursor)++);
    sa_buffer_append(values, "", 1);
    return values->failed ? CLI_NO_MEMORY() : ACL_SUCCESS;
}

aclError cli_parse(const cli_command *command, char **words, cli_call *out_call)
{
    *out_call = (cli_call){.operands = words};
    for (bool options = true; *words;) {
        if (!options || (*words)[0] != '-' || !(*words)[1]) {
            out_call->operands[out_call->operand_count++] = *words++;
            options &= !command->runs_program;
        } else if (strcmp(*words, "--") == 0) {
            options = false;
            words++;
        } else if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0) {
            out_call->help = true;
            return ACL_SUCCESS;
        } else {
            SA_TRY(take_option(command, &words, out_call));
        }
    }
    out_call->operands[out_call->operand_count] = NULL;
    if (out_call->operand_count < command->least_operands)
        return CLI_MISUSE("an argument is missing; the form is: softacl %s %s", command->name,
                          command->operands);
    if (out_call->operand_count > command->most_operands)
        return CLI_MISUSE("\"%.300s\" is one argument too many; the form is: softacl %s %s",
                          out_call->operands[command->most_operands], command->name,
                          command->operands);
    return ACL_SUCCESS;
}

void cli_call_free(cli_call *call)
{
    for (size_t i = 0; i < CLI_OPTION_COUNT; i++)
        sa_buffer_free(&call->values[i]);
}

void cli_print_help(const cli_command *command)
{
    enum { HELP_COLUMN = 24 };
    printf("%s.\n\nusage: softacl %s %s\n\n", command->summary, command->name, command->operands);
    for (const cli_usage *usage = command->usage; usage->option != CLI_END; usage++) {
        int column = printf("  %s--%s %s", usage->option == CLI_OUTPUT ? "-o, " : "",
                            cli_option_name(usage->option), usage->value ? usage->value : "");
        for (const char *line = usage->help; *line; column = 0) {
            int length = (int)strcspn(line, "\n");
            printf("%*s%.*s\n", HELP_COLUMN - column, "", length, line);
            line += length + (line[length] != '\0');
        }
    }
    printf("\nexample:\n%s", command->examples);
}
