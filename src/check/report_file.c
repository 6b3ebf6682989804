#include "check/report_file.h"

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

static int spare = -1;
static struct stat spare_status;
static atomic_bool lost_finding;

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

void sa_report_file_open(void)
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

void sa_report_file_append(bool is_finding, const char *format, ...)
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

void sa_report_file_end(void)
{
    if (lost_finding)
        sa_report_file_append(false,
                              "check\tincomplete\t1\tsoftacl\t-\ta finding could not be added "
                              "to the report; it is on standard error");
    sa_report_file_append(false, "ran");
}

bool sa_report_file_lost_finding(void)
{
    return lost_finding;
}
