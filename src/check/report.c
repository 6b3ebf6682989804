#include "check/report.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/settings.h"
#include "base/text.h"

static int spare = -1;
static struct stat spare_status;
static atomic_bool lost_finding, given_up;
static atomic_size_t finding_count;

static int open_report(void)
{
    return open(sa_settings_get()->check_report_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC,
                0666);
}

// Above the standard descriptors, which a program may have closed.
static void open_spare(void)
{
    int file = sa_settings_get()->check_report_path[0] ? open_report() : -1;
    if (file < 0)
        return;
    if (fstat(file, &spare_status) == 0)
        spare = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
}

void sa_report_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_spare);
}

// The program may have closed the descriptor, and opened a file of its own under that number.
static bool spare_is_ours(void)
{
    struct stat now;
    return fstat(spare, &now) == 0 && now.st_dev == spare_status.st_dev &&
           now.st_ino == spare_status.st_ino;
}

// One short append is atomic, so several processes may share the file. Returns an errno value.
static int append(const char *line, size_t length)
{
    bool use_spare = spare_is_ours();
    int file = use_spare ? spare : open_report();
    if (file < 0)
        return errno;
    ssize_t written = write(file, line, length);
    int error = written < 0 ? errno : (size_t)written < length ? ENOSPC : 0;
    if (!use_spare)
        close(file);
    return error;
}

SA_PRINTF(2, 3) static void append_line(bool is_finding, const char *format, ...)
{
    if (!sa_settings_get()->check_report_path[0])
        return;
    char line[PIPE_BUF];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    size_t kept = length < 0 ? 0 : (size_t)length < sizeof line ? (size_t)length : sizeof line - 1;
    line[kept] = '\n';
    int error = append(line, kept + 1);
    if (error && is_finding && !atomic_exchange(&lost_finding, true))
        fprintf(stderr,
                "softacl: error: a finding cannot be added to SOFTACL_CHECK_REPORT (%s), so "
                "this process will exit with 66\n",
                sa_file_problem(error));
}

void sa_report_add(bool is_note, const char *kind, const char *call, const char *place,
                   const char *message)
{
    char program[256]; // Its name tells the tests of one runner apart.
    finding_count += !is_note;
    append_line(!is_note, "%s\t%s\t1\t%s\t%s\t%s\t%s", is_note ? "note" : "check", kind, call,
                place, message, sa_printable(program, sizeof program, program_invocation_name));
}

void sa_report_incomplete(const char *message)
{
    fprintf(stderr, "softacl: check[incomplete]: %s\n", message);
    sa_report_add(false, "incomplete", "softacl", "-", message);
}

void sa_report_give_up(void)
{
    if (!atomic_exchange(&given_up, true))
        sa_report_incomplete("checked mode has run out of memory, and checks nothing from here on");
}

bool sa_report_has_given_up(void)
{
    return given_up;
}

size_t sa_findings_count(void)
{
    return finding_count;
}

bool sa_report_end(void)
{
    if (lost_finding)
        sa_report_add(false, "incomplete", "softacl", "-",
                      "a finding could not be added to the report; it is on standard error");
    append_line(false, "ran");
    // A reader of the report would take a finding that is missing from it for a pass.
    return lost_finding || (finding_count > 0 && sa_settings_get()->check == SA_CHECK_FAIL);
}
