#include "console.h"

#include <stdio.h>
#include <unistd.h>

enum { LINE_SIZE = 4096 };

static bool progress_shown;

void cli_progress_clear(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

void cli_progress(const char *unit, size_t done, size_t total)
{
    static int64_t shown_at;
    int64_t now = sa_clock_now();
    if (total < 2 || (progress_shown && now - shown_at < 100 * SA_MILLISECOND) ||
        !isatty(STDERR_FILENO))
        return;
    fflush(stdout);
    static const char bar[] = "##############################";
    const int width = sizeof bar - 1;
    fprintf(stderr, "\r%s %zu of %zu [%-*.*s]\033[K", unit, done + 1, total, width,
            (int)((double)done / (double)total * width), bar);
    progress_shown = true;
    shown_at = now;
}

SA_PRINTF(3, 0)
static void print_line(FILE *stream, const char *prefix, const char *format, va_list arguments)
{
    char line[LINE_SIZE];
    sa_format_printable(line, sizeof line, format, arguments);
    cli_progress_clear();
    if (stream != stdout)
        fflush(stdout); // Keeps the order where both go to one place.
    fprintf(stream, "%s%s\n", prefix, line);
}

void cli_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stdout, "", format, arguments);
    va_end(arguments);
}

void cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stderr, "softacl: ", format, arguments);
    va_end(arguments);
}

void cli_error(const char *message)
{
    cli_note("error: %s", message);
}

aclError cli_about(const char *subject, sa_capture *capture, aclError status)
{
    sa_capture_end(capture);
    if (status == ACL_SUCCESS)
        return status;
    if (status == CLI_ERROR_MISUSE)
        return CLI_MISUSE("%s", capture->message);
    return SA_FAIL(status, "%.400s: %s", subject, capture->message);
}
