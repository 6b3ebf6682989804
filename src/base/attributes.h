// Compiler attributes used throughout the library.
#pragma once

// Exports an internal function to our own tools and the Python binding (see tool_api.h).
#define SA_TOOL_API __attribute__((visibility("default")))

#define SA_PRINTF(format_index, first_argument) \
    __attribute__((format(printf, format_index, first_argument)))

// For thread-local variables that every call reads: this TLS model needs no function call.
#define SA_HOT_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define SA_COUNT(array) (sizeof(array) / sizeof((array)[0]))
