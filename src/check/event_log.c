#include "check/event_log.h"

#include "check/report.h"

enum {
    MAX_HELD_BACK = 1 << 18, // Beyond this, a pending event is applied without its accesses.
    MAX_BACKLOG = 1 << 12,   // Beyond this, a caller waits for the thread that applies events.
};

static pthread_mutex_t applying = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // Guards the queue, and `pending`.
static sa_check_event *oldest, **end = &oldest;
static atomic_size_t length;

void *sa_check_object_new(const sa_object_type *type, size_t size)
{
    if (!sa_check_on() || sa_report_has_given_up())
        return NULL;
    sa_report_open();
    void *object = sa_object_new(type, size);
    if (!object)
        sa_report_give_up();
    return object;
}

void sa_event_log_append(sa_check_event *event)
{
    static bool overflowed;
    pthread_mutex_lock(&lock);
    *end = sa_retain(event);
    end = &event->next;
    bool overflows = ++length > MAX_HELD_BACK && !overflowed;
    overflowed |= overflows;
    pthread_mutex_unlock(&lock);
    if (overflows)
        sa_report_incomplete("262,144 calls were made while one queued task had yet to run, so "
                             "what it accesses goes unchecked; synchronise its stream sooner");
}

void sa_event_log_commit(sa_check_event *event)
{
    pthread_mutex_lock(&lock);
    event->pending = false;
    pthread_mutex_unlock(&lock);
}

static bool is_ready(size_t most_held_back)
{
    return oldest && (!oldest->pending || length > most_held_back);
}

// The caller holds both locks.
static void apply_ready(size_t most_held_back)
{
    while (is_ready(most_held_back)) {
        sa_check_event *event = oldest;
        bool complete = !event->pending;
        if (!(oldest = event->next))
            end = &oldest;
        length--;
        pthread_mutex_unlock(&lock);
        if (!sa_report_has_given_up())
            event->apply(event, complete);
        sa_release(event);
        pthread_mutex_lock(&lock);
    }
}

// `applying` is released under `lock`, so a thread that finds it taken can rely on its holder.
void sa_event_log_flush(void)
{
    if (length > MAX_BACKLOG)
        pthread_mutex_lock(&applying);
    else if (length == 0 || pthread_mutex_trylock(&applying) != 0)
        return;
    pthread_mutex_lock(&lock);
    apply_ready(MAX_HELD_BACK);
    pthread_mutex_unlock(&applying);
    pthread_mutex_unlock(&lock);
}

bool sa_event_log_is_empty(void)
{
    return length == 0;
}

void sa_event_log_close(void (*last)(void *), void *argument)
{
    // A signal handler may end the process while its own thread applies an event.
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += 10;
    if (pthread_mutex_timedlock(&applying, &deadline) != 0)
        return;
    pthread_mutex_lock(&lock);
    apply_ready(0);
    pthread_mutex_unlock(&lock);
    last(argument);
    pthread_mutex_unlock(&applying);
}
