#include "check/journal.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/resource.h"
#include "check/check.h"
#include "check/finding.h"
#include "check/report_file.h"

// Beyond this, the task that holds the others back is judged without its ranges.
enum { MAX_HELD_BACK = 1 << 18 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sa_entry *oldest, **end = &oldest;
static size_t length;
static atomic_bool given_up;

void sa_journal_give_up(void)
{
    if (!atomic_exchange(&given_up, true))
        sa_finding_incomplete(
            "checked mode has run out of memory, and checks nothing from here on");
}

bool sa_journal_has_given_up(void)
{
    return given_up;
}

void *sa_entry_new(size_t size, void (*judge)(sa_entry *, bool))
{
    if (!sa_check_on() || given_up)
        return NULL;
    sa_report_file_open();
    sa_entry *entry = sa_calloc(1, size);
    if (!entry) {
        sa_journal_give_up();
        return NULL;
    }
    entry->judge = judge;
    entry->call = sa_call_current();
    return entry;
}

void sa_entry_free(sa_entry *entry)
{
    if (entry && entry->finalize)
        entry->finalize(entry);
    sa_free(entry);
}

static void judge_down_to(size_t most_held_back)
{
    while (oldest && (!oldest->unsettled || length > most_held_back)) {
        sa_entry *entry = oldest;
        oldest = entry->next;
        if (!oldest)
            end = &oldest;
        length--;
        if (!given_up)
            entry->judge(entry, !entry->unsettled);
        if (entry->unsettled)
            entry->abandoned = true;
        else if (!entry->postponed)
            sa_entry_free(entry);
    }
}

void sa_journal_post(sa_entry *entry)
{
    if (!entry)
        return;
    pthread_mutex_lock(&lock);
    *end = entry;
    end = &entry->next;
    length++;
    static bool overflowed;
    if (length > MAX_HELD_BACK && !overflowed) {
        overflowed = true;
        sa_finding_incomplete("262,144 calls were made while one queued task had yet to run, so "
                              "what it touches goes unchecked; synchronise its stream sooner");
    }
    judge_down_to(MAX_HELD_BACK);
    pthread_mutex_unlock(&lock);
}

void sa_journal_settle(sa_entry *entry)
{
    pthread_mutex_lock(&lock);
    entry->unsettled = false;
    if (entry->abandoned)
        sa_entry_free(entry);
    judge_down_to(MAX_HELD_BACK);
    pthread_mutex_unlock(&lock);
}

bool sa_check_unsettled(void)
{
    pthread_mutex_lock(&lock);
    bool unsettled = oldest != NULL;
    pthread_mutex_unlock(&lock);
    return unsettled;
}

void sa_journal_close(void (*last)(void *), void *argument)
{
    // A signal handler may end the process while its own thread holds the lock.
    struct timespec patience;
    clock_gettime(CLOCK_REALTIME, &patience);
    patience.tv_sec += 10;
    if (pthread_mutex_timedlock(&lock, &patience) != 0)
        return;
    judge_down_to(0);
    last(argument);
    pthread_mutex_unlock(&lock);
}
