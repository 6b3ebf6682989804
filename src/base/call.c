#include "base/call.h"

static SA_HOT_THREAD_LOCAL sa_call current;
static SA_HOT_THREAD_LOCAL const struct sa_stack *given_callers;

sa_call sa_call_current(void)
{
    sa_call call = current;
    if (!call.stack)
        call.stack = given_callers;
    return call;
}

const struct sa_stack *sa_callers_swap(const struct sa_stack *callers)
{
    const struct sa_stack *before = given_callers;
    given_callers = callers;
    return before;
}

sa_call sa_call_swap(sa_call call)
{
    sa_call before = current;
    current = call;
    return before;
}
