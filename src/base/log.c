#include "base/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/call.h"
#include "base/text.h"
#include "base/tsan.h"

enum { TEXT_SIZE = 4096 };

static sa_log_settings settings;

static int digit_in(const char *variable, char most, int otherwise)
{
    const char *text = getenv(variable);
    return text && text[0] >= '0' && text[0] <= most && !text[1] ? text[0] - '0' : otherwise;
}

static void read_settings(void)
{
    settings.level = digit_in("ASCEND_GLOBAL_LOG_LEVEL", '4', ACL_ERROR);
    settings.to_stdout = digit_in("ASCEND_SLOG_PRINT_TO_STDOUT", '1', 0);
    sa_tsan_release(&settings);
}

sa_log_settings sa_log_settings_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    sa_tsan_acquire(&settings);
    return settings;
}

static bool admits(aclLogLevel level)
{
    return level >= ACL_DEBUG && level <= ACL_ERROR && (int)level >= sa_log_settings_get().level;
}

SA_PRINTF(1, 2) static void write_line(const char *format, ...)
{
    char line[TEXT_SIZE];
    SA_FORMAT_ARGUMENTS(line, format);
    FILE *file = sa_log_settings_get().to_stdout ? stdout : stderr;
    fprintf(file, "%s\n", line);
    fflush(file);
}

SA_PRINTF(2, 0) static void write_ours(aclLogLevel level, const char *format, va_list arguments)
{
    static const char *const names[] = {"debug", "info", "warning", "error"};
    char text[TEXT_SIZE];
    sa_format_printable(text, sizeof text, format, arguments);
    const char *call = sa_call_current().name;
    write_line("softacl: %s: %s%s%s", names[level], call ? call : "", call ? ": " : "", text);
}

void sa_log(aclLogLevel level, const char *format, ...)
{
    if (!admits(level))
        return;
    va_list arguments;
    va_start(arguments, format);
    write_ours(level, format, arguments);
    va_end(arguments);
}

void sa_warn(const char *format, ...)
{
    if (!admits(ACL_ERROR))
        return;
    va_list arguments;
    va_start(arguments, format);
    write_ours(ACL_WARNING, format, arguments);
    va_end(arguments);
}

// Programs often end the text with a newline, which the log supplies itself.
static void drop_final_newlines(char *text, int length)
{
    while (length > 0 && length < TEXT_SIZE && text[length - 1] == '\n')
        text[--length] = '\0';
}

SA_PRINTF(5, 6)
void aclAppLog(aclLogLevel level, const char *func, const char *file, uint32_t line,
               const char *fmt, ...)
{
    static const char *const names[] = {"DEBUG", "INFO", "WARNING", "ERROR"};
    if (!admits(level) || !fmt)
        return;
    char text[TEXT_SIZE] = "";
    va_list arguments;
    va_start(arguments, fmt);
    drop_final_newlines(text, vsnprintf(text, sizeof text, fmt, arguments));
    va_end(arguments);
    write_line("[%s] APP %s:%u %s: %s", names[level], file ? file : "?", line, func ? func : "?",
               text);
}
