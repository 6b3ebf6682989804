// The hooks for findings that need no history.
#pragma once

#include "check/types.h"

// The current call. In checked mode it has its stack, for findings that are made later.
sa_call sa_check_current_call(void);

// A finding, and a note, about the current call. `rule` is a literal with the rule and the fix.
void sa_check_finding(sa_finding_kind kind, const char *rule, const char *format, ...)
    SA_PRINTF(3, 4);
void sa_check_note(sa_finding_kind kind, const char *rule, const char *format, ...) SA_PRINTF(3, 4);

// The chip that SOFTACL_SOC selects would refuse the current call, or behave differently. Outside
// checked mode this logs a warning.
void sa_check_chip_limit(const char *format, ...) SA_PRINTF(1, 2);
// The same where the caller knows that a chip is named, be it only by the model.
void sa_check_named_chip_limit(const char *format, ...) SA_PRINTF(1, 2);
// The same for what every chip forbids, so that none need be named. Only checked mode reports it.
void sa_check_forbidden(const char *what, const char *rule);
// The current call has destroyed the object.
void sa_check_closed(const void *handle);
// The current call was given `handle` as `argument`, but that object was destroyed.
void sa_check_destroyed(const void *handle, const char *argument, const char *type_name);
// The same for a model that was unloaded.
void sa_check_unloaded(uint32_t model);

// As SA_FAIL, for what a chip can do and softacl cannot. It is also a finding, since the program
// may ignore the status.
#define SA_UNSUPPORTED(code, ...) (sa_check_unsupported(__VA_ARGS__), SA_FAIL(code, __VA_ARGS__))
void sa_check_unsupported(const char *format, ...) SA_PRINTF(1, 2);
