#include "engine/exit_gate.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/attributes.h"
#include "base/clock.h"
#include "base/entry.h"
#include "base/settings.h"
#include "runtime/queue/scheduler.h"

static atomic_bool closed;
static atomic_uint inside;
// A signal handler may call exit on a thread that is inside, and must not wait for itself.
static SA_HOT_THREAD_LOCAL unsigned entered_here;

static void close_gate(void)
{
    if (sa_process_unusable()) // A forked child has the parent's count, but not its threads.
        return;
    sa_scheduler_pause_for_exit();
    atomic_store(&closed, true);
    // Polling here spares every run a lock.
    while (atomic_load(&inside) > entered_here)
        sa_sleep(SA_MILLISECOND);
}

void sa_exit_gate_arm(sa_engine_stage stage)
{
    static atomic_bool armed[SA_ENGINE_RAN + 1];
    if (sa_settings_get()->engine_path[0] && !atomic_load(&armed[stage]) &&
        !atomic_exchange(&armed[stage], true))
        atexit(close_gate);
}

bool sa_exit_gate_enter(void)
{
    entered_here++;
    atomic_fetch_add(&inside, 1);
    if (!atomic_load(&closed))
        return true;
    sa_exit_gate_leave();
    return false;
}

void sa_exit_gate_leave(void)
{
    atomic_fetch_sub(&inside, 1);
    entered_here--;
}
