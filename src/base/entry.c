#include "base/entry.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/resource.h"

enum { FORK_PATIENCE_MILLISECONDS = 1000 };

typedef struct caller {
    atomic_bool inside;
    bool known; // It has been put on the list. A thread that is ending is not put back.
    int cancel_state;
    struct caller *next;
} caller;

typedef enum process_state { RUNNING, FORKING, UNUSABLE } process_state;

static SA_HOT_THREAD_LOCAL caller self;
static pthread_mutex_t callers_lock = PTHREAD_MUTEX_INITIALIZER; // Also held across a fork.
static caller *callers;
static pthread_key_t thread_end;
static _Atomic process_state state;

static bool is_inside(const caller *thread)
{
    return atomic_load_explicit(&thread->inside, memory_order_relaxed);
}

static void set_inside(bool inside)
{
    atomic_store_explicit(&self.inside, inside, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
}

static bool others_are_inside(void)
{
    for (const caller *other = callers; other; other = other->next)
        if (other != &self && is_inside(other))
            return true;
    return false;
}

static void before_fork(void)
{
    pthread_mutex_lock(&callers_lock);
    if (state == UNUSABLE || sa_threads_were_started())
        return;
    state = FORKING;
    for (int i = 0; i < 10 * FORK_PATIENCE_MILLISECONDS && others_are_inside(); i++)
        sa_sleep(SA_MILLISECOND / 10);
}

static void after_fork_in_parent(void)
{
    if (state == FORKING)
        state = RUNNING;
    pthread_mutex_unlock(&callers_lock);
}

static void after_fork_in_child(void)
{
    state =
        state == FORKING && !sa_threads_were_started() && !others_are_inside() ? RUNNING : UNUSABLE;
    callers = NULL;
    self.known = false;
    pthread_mutex_unlock(&callers_lock);
}

static void forget_caller(void *ending)
{
    pthread_mutex_lock(&callers_lock);
    caller **link = &callers;
    while (*link && *link != ending)
        link = &(*link)->next;
    if (*link)
        *link = (*link)->next;
    pthread_mutex_unlock(&callers_lock);
}

__attribute__((constructor(101))) static void watch_threads_and_forks(void)
{
    pthread_key_create(&thread_end, forget_caller);
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

// Taking the lock also waits for a fork that is under way.
static void list_caller(void)
{
    pthread_mutex_lock(&callers_lock);
    if (!self.known && pthread_setspecific(thread_end, &self) == 0) {
        self.next = callers;
        callers = &self;
    }
    self.known = true;
    pthread_mutex_unlock(&callers_lock);
}

// The interrupted call may be inside malloc, so this must not allocate.
static bool refuse_signal_handler(sa_call call)
{
    sa_call interrupted = sa_call_swap(call);
    sa_error_report_without_allocating(
        "a signal handler has interrupted %s on this thread, which must return first; set a flag "
        "in the handler, and make this call after it",
        interrupted.name);
    sa_call_swap(interrupted);
    return false;
}

bool sa_enter(sa_call call)
{
    if (is_inside(&self))
        return refuse_signal_handler(call);
    sa_call_swap(call);
    if (state == UNUSABLE)
        return SA_FAIL(false, "this process was forked while softacl had threads or work in its "
                              "parent, and a child has none of them; fork before the first queued "
                              "work, or exec");
    if (state == FORKING || !self.known)
        list_caller();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &self.cancel_state);
    set_inside(true);
    return true;
}

void sa_leave_if(const bool *entered)
{
    if (!*entered)
        return;
    set_inside(false);
    sa_entry_allow_cancel(true);
}

sa_suspended sa_entry_suspend(void)
{
    sa_suspended suspended = {sa_call_current(), is_inside(&self), self.cancel_state};
    set_inside(false);
    return suspended;
}

void sa_entry_resume(sa_suspended suspended)
{
    set_inside(suspended.inside);
    self.cancel_state = suspended.cancel_state;
    sa_call_swap(suspended.call);
}

void sa_entry_allow_cancel(bool allow)
{
    int before;
    pthread_setcancelstate(allow ? self.cancel_state : PTHREAD_CANCEL_DISABLE, &before);
}

void sa_entry_abandon(void)
{
    set_inside(false);
}

bool sa_process_unusable(void)
{
    return state == UNUSABLE;
}

// A signal is blocked while its handler runs, so a blocked signal that has a handler suggests that
// this code runs inside it.
static bool in_signal_handler(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number <= SIGSYS; number++) {
        struct sigaction action;
        if (sigismember(&blocked, number) && sigaction(number, NULL, &action) == 0 &&
            action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
            return true;
    }
    return false;
}

bool sa_exit_is_unsafe(void)
{
    return state == UNUSABLE || is_inside(&self) || in_signal_handler();
}

bool sa_other_callers_exist(void)
{
    pthread_mutex_lock(&callers_lock);
    bool found = callers && (callers != &self || self.next);
    pthread_mutex_unlock(&callers_lock);
    return found;
}
