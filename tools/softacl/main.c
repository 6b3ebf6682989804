// softacl: looks at models, writes and tries AIPP configs, runs models, and checks programs.
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "console.h"
#include "json.h"
#include "softacl/softacl.h"

static const cli_command *const commands[] = {&cli_info, &cli_inspect, &cli_config,    &cli_aipp,
                                              &cli_run,  &cli_compare, &cli_precision, &cli_check};

static void print_overview(FILE *stream)
{
    fputs("Tools for AscendCL programs and their models, on the CPU.\n\n"
          "usage: softacl COMMAND [arguments]\n\n",
          stream);
    for (size_t i = 0; i < SA_COUNT(commands); i++)
        fprintf(stream, "  %-11s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nexample:\n"
          "  softacl run resnet50.onnx cat.jpg --imagenet --labels labels.txt\n\n"
          "`softacl COMMAND --help` tells more. The exit status is 0 on success, 1 on failure,\n"
          "2 for a wrong command line, 3 if outputs differ from those expected, and 66 if\n"
          "`check` has findings.\n",
          stream);
}

static int run_command(const cli_command *command, char **words)
{
    cli_call call;
    sa_capture capture;
    sa_capture_begin(&capture);
    aclError status = cli_parse(command, words, &call);
    if (status == ACL_SUCCESS && call.help)
        cli_print_help(command);
    else if (status == ACL_SUCCESS)
        status = command->run(&call);
    sa_capture_end(&capture);
    cli_progress_clear();
    cli_call_free(&call);
    if (status == ACL_SUCCESS)
        return call.exit_status;
    cli_error(capture.message);
    if (status != CLI_ERROR_MISUSE)
        return CLI_EXIT_FAILED;
    cli_note("see `softacl %s --help`", command->name);
    return CLI_EXIT_MISUSE;
}

static int dispatch(char **words)
{
    bool help = !strcmp(*words, "help") || !strcmp(*words, "--help") || !strcmp(*words, "-h");
    if (help && !words[1]) {
        print_overview(stdout);
        return 0;
    }
    if (strcmp(*words, "--version") == 0) {
        cli_say("softacl %s", softaclGetVersion());
        return 0;
    }
    for (size_t i = 0; i < SA_COUNT(commands); i++) {
        if (strcmp(words[help], commands[i]->name) != 0)
            continue;
        if (!help)
            return run_command(commands[i], words + 1);
        cli_print_help(commands[i]);
        return 0;
    }
    cli_note("error: \"%.300s\" is not a command; `softacl --help` lists them", words[help]);
    return CLI_EXIT_MISUSE;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return CLI_EXIT_MISUSE;
    }
    int status = dispatch(argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout) && !cli_json_failed)
        return status;
    cli_note("error: cannot write to standard output: %s", sa_file_problem(errno));
    return status ? status : CLI_EXIT_FAILED;
}
