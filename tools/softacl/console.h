// Text for people. Whatever the arguments hold is made safe for a terminal.
#pragma once

#include "options.h"

// A line of results, on standard output. These three add the line's end.
void cli_say(const char *format, ...) SA_PRINTF(1, 2);
// Lines on standard error.
void cli_note(const char *format, ...) SA_PRINTF(1, 2);
void cli_error(const char *message);

// Shows how far the work is, on a terminal only, until the next line is printed.
void cli_progress(const char *unit, size_t done, size_t total);
void cli_progress_clear(void);

// Ends `capture`. After a failure, reports its message again with `subject` in front.
aclError cli_about(const char *subject, sa_capture *capture, aclError status);

static inline const char *cli_plural(size_t count)
{
    return count == 1 ? "" : "s";
}
