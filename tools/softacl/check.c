// softacl check. Each process that loads the library appends its findings to one file.
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "console.h"
#include "findings.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

static volatile sig_atomic_t child, early_signal;

static void pass_on(int signal_number)
{
    if (child > 0)
        kill(child, signal_number);
    else
        early_signal = signal_number;
}

static void outlive(int signal_number)
{
    (void)signal_number;
}

// Whatever stops the program, the summary follows and the file is removed. A terminal sends its
// signals to the program too; the others must be passed on.
static void handle_signals(void)
{
    static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < SA_COUNT(signals); i++) {
        bool from_terminal = signals[i] == SIGINT || signals[i] == SIGQUIT;
        struct sigaction before, action = {.sa_handler = from_terminal ? outlive : pass_on};
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
    signal(SIGCHLD, SIG_DFL); // If SIGCHLD were ignored, there would be no status to wait for.
}

// Returns an errno value. With --json the program's own output must not mix with ours.
static int run_program(char **words, bool json, int *out_wait_status)
{
    posix_spawn_file_actions_t actions;
    pid_t process;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    if (json)
        error = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    handle_signals();
    if (!error)
        error = posix_spawnp(&process, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return error;
    child = process;
    if (early_signal) // The signal came while the program was being started.
        kill(process, early_signal);
    while (waitpid(process, out_wait_status, 0) < 0)
        if (errno != EINTR)
            return errno;
    child = 0;
    return 0;
}

static aclError sum_up(cli_call *call, const char *report_path, int wait_status)
{
    bool killed = WIFSIGNALED(wait_status);
    int status = killed ? EXIT_SIGNAL_BASE + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
    cli_findings findings;
    aclError result = cli_findings_read(report_path, &findings);
    if (result == ACL_SUCCESS) {
        if (killed)
            cli_note("the program was ended by signal %d (%s)", WTERMSIG(wait_status),
                     strsignal(WTERMSIG(wait_status)));
        bool unseen = findings.processes == 0 && findings.count == 0;
        if (unseen)
            cli_note("error: nothing was checked: no process loaded softacl and then ended "
                     "normally.%s",
                     killed ? ""
                            : " Source softacl's set_env.sh, and see with `ldd` which "
                              "libascendcl.so the program finds");
        (cli_value(call, CLI_JSON) ? cli_findings_json : cli_findings_print)(&findings, status);
        call->exit_status = findings.faults     ? SA_EXIT_FINDINGS
                            : unseen && !status ? CLI_EXIT_FAILED
                                                : status;
    }
    cli_findings_free(&findings);
    return result;
}

static aclError check(cli_call *call, const char *report_path)
{
    // Settings are read once, so this process stays unchecked and out of its own report.
    sa_settings_get();
    // With "warn", a script goes on past a program that has findings.
    if (setenv("SOFTACL_CHECK", "warn", 1) != 0 ||
        setenv("SOFTACL_CHECK_REPORT", report_path, 1) != 0)
        return CLI_NO_MEMORY();
    int wait_status = 0;
    int error = run_program(call->operands, cli_value(call, CLI_JSON), &wait_status);
    if (!error)
        return sum_up(call, report_path, wait_status);
    const char *program = call->operands[0];
    bool here = error == ENOENT && !strchr(program, '/') && access(program, F_OK) == 0;
    cli_note("error: cannot run \"%.400s\": %s%s", program, sa_file_problem(error),
             here               ? ". Put ./ before the name of a program in this folder"
             : error == ENOEXEC ? ". Put the interpreter before a script that has no #! line"
                                : "");
    call->exit_status = error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    return ACL_SUCCESS;
}

static aclError run(cli_call *call)
{
    // A relative path would break when the program changes its working folder.
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/softacl-check-XXXXXX",
             folder && *folder == '/' ? folder : "/tmp");
    int file = mkstemp(path);
    if (file < 0)
        return CLI_FAIL(
            "cannot create \"%.400s\": %s. Set TMPDIR to a folder that you can write to", path,
            sa_file_problem(errno));
    close(file);
    aclError status = check(call, path);
    unlink(path);
    return status;
}

const cli_command cli_check = {
    .name = "check",
    .summary = "Runs a program or script in checked mode, and sums up the findings",
    .operands = "[options] -- PROGRAM [ARGUMENT...]",
    .examples = "  softacl check -- ./classify model.om cat.jpg\n"
                "  SOFTACL_SOC=Ascend310P3 softacl check -- ctest\n",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .runs_program = true,
    .usage = (const cli_usage[]){{CLI_JSON, NULL,
                                  "reports as JSON, and sends the program's output to\n"
                                  "standard error"},
                                 {0}},
    .run = run,
};
