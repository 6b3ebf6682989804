#include "base/call.h"

#include "base/error.h"

static SA_HOT_THREAD_LOCAL sa_call current;
// Written only while the forked child still has a single thread.
static bool forked;

bool sa_call_enter(const char *name, const void *site)
{
    current = (sa_call){name, site};
    if (forked)
        sa_error_report("this process was forked after softacl had started threads, and a child "
                        "has none of them; fork before the first queued work, or exec");
    return !forked;
}

void sa_call_refuse_all(void)
{
    forked = true;
}

bool sa_call_refused(void)
{
    return forked;
}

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
