// Failure messages. Each is logged, and kept for aclGetRecentErrMsg, as "function: message".
// Arguments may hold users' text: control characters and bad UTF-8 are escaped here.
#pragma once

#include <stdbool.h>

#include "acl/acl_base.h"
#include "base/attributes.h"
#include "base/call.h"

// Reports a failure and evaluates to `code`. Name the argument, its value and the rule.
#define SA_FAIL(code, ...) (sa_error_report(__VA_ARGS__), (code))
// The same, logged at debug level: for answers that correct programs ask for, such as time-outs.
#define SA_FAIL_QUIETLY(code, ...) (sa_error_report_quietly(__VA_ARGS__), (code))

// Returns `code` from the enclosing function if `pointer` is NULL, naming it in the message.
#define SA_REQUIRE_OR(pointer, code)                               \
    do {                                                           \
        if (!(pointer))                                            \
            return SA_FAIL(code, "%s must not be NULL", #pointer); \
    } while (0)
#define SA_REQUIRE(pointer) SA_REQUIRE_OR(pointer, ACL_ERROR_INVALID_PARAM)

// Returns the status of `expression` from the enclosing function unless it is success.
#define SA_TRY(expression)              \
    do {                                \
        aclError tried_ = (expression); \
        if (tried_ != ACL_SUCCESS)      \
            return tried_;              \
    } while (0)

enum { SA_MESSAGE_SIZE = 1024 }; // Longer messages are cut, and end in "...".

SA_TOOL_API void sa_error_report(const char *format, ...) SA_PRINTF(1, 2);
void sa_error_report_quietly(const char *format, ...) SA_PRINTF(1, 2);
// For signal handlers. The message is kept only if the thread has failed before.
void sa_error_report_without_allocating(const char *format, ...) SA_PRINTF(1, 2);

// Catches messages, to carry them to another thread or to word them in a tool's own way.
typedef struct sa_capture {
    char message[SA_MESSAGE_SIZE]; // The first one reported, without the function's name; or "".
    struct sa_capture *outer;
} sa_capture;

// Until sa_capture_end, this thread's messages go to `capture` and nowhere else. Captures nest.
SA_TOOL_API void sa_capture_begin(sa_capture *capture);
SA_TOOL_API void sa_capture_end(sa_capture *capture);
