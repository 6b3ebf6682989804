#include "base/call.h"

static SA_HOT_THREAD_LOCAL sa_call current;

sa_call sa_call_current(void)
{
    return current;
}

sa_call sa_call_swap(sa_call call)
{
    sa_call before = current;
    current = call;
    return before;
}
