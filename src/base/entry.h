// Entering and leaving the library. While a thread is inside, it may hold locks. So it cannot be
// cancelled there, a signal handler cannot call in again, and a fork waits for it to leave.
#pragma once

#include <stdbool.h>

#include "acl/acl_base.h"
#include "base/call.h"

// The first statement of every exported function. Exported functions never call each other.
// It returns from the function, with a message, where the library cannot be used safely.
#define SA_ENTER() SA_ENTER_OR(ACL_ERROR_RT_INTERNAL_ERROR)

// The same for other result types. A void function leaves the argument empty.
#define SA_ENTER_OR(refusal) SA_ENTER_FOR(SA_THIS_CALL, refusal)

// The same in a function that is the whole body of an exported one.
#define SA_ENTER_FOR(call, refusal)                                             \
    const bool entered_ __attribute__((cleanup(sa_leave_if))) = sa_enter(call); \
    if (!entered_)                                                              \
    return refusal

bool sa_enter(sa_call call);
void sa_leave_if(const bool *entered);

// Bracket a call of the program's own code, which may call the library again.
typedef struct sa_suspended {
    sa_call call;
    bool inside;
    int cancel_state;
} sa_suspended;

sa_suspended sa_entry_suspend(void);
void sa_entry_resume(sa_suspended suspended);

// Lets the thread be cancelled again if the program allows it, or forbids it again. In between,
// the caller needs a cleanup handler, which ends with sa_entry_abandon.
void sa_entry_allow_cancel(bool allow);
void sa_entry_abandon(void);

// True in a forked child that cannot use the library.
SA_TOOL_API bool sa_process_unusable(void);
// For exit handlers: true if that is so, or if a signal handler has called exit. Either way a lock
// of ours or of malloc's may be held that will never be released.
bool sa_exit_is_unsafe(void);

// Whether any other live thread has ever called the library.
bool sa_other_callers_exist(void);
