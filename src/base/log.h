// The log: one line for each message, on standard error unless the settings say otherwise.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "acl/acl_base.h"
#include "base/attributes.h"

typedef struct sa_log_settings {
    int level; // An aclLogLevel, or 4 for no log at all.
    bool to_stdout;
} sa_log_settings;

// Read apart from the other settings, whose mistakes are logged.
sa_log_settings sa_log_settings_get(void);

// Logs "softacl: LEVEL: function: message" if ASCEND_GLOBAL_LOG_LEVEL admits `level`.
void sa_log(aclLogLevel level, const char *format, ...) SA_PRINTF(2, 3);

// A warning that prints at every log level but "nothing". Keep these rare.
void sa_warn(const char *format, ...) SA_PRINTF(1, 2);

// Gives the warning only the first time that this line of code is reached.
#define SA_WARN_ONCE(...)                              \
    do {                                               \
        static atomic_flag warned_ = ATOMIC_FLAG_INIT; \
        if (!atomic_flag_test_and_set(&warned_))       \
            sa_warn(__VA_ARGS__);                      \
    } while (0)
