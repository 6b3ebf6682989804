#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>

#include "base/arith.h"
#include "base/clock.h"
#include "base/entry.h"
#include "base/fpenv.h"
#include "base/resource.h"
#include "base/settings.h"

// Waking a thread costs the caller several microseconds, and the thread arrives tens later. One
// that is still spinning after the last job arrives within one.
enum { BYTES_PER_SLEEPING_WORKER = 512 << 10, BYTES_PER_SPINNING_WORKER = 40 << 10 };
// How long a thread waits for the next job, or for a helper's last item, before it sleeps.
enum { SPIN_NANOSECONDS = 150000 };

// Each thread starts on a share of its own, so that repeated work finds its data in that core's
// caches. It then helps with the other shares.
typedef struct share {
    alignas(64) atomic_size_t next;
    size_t end;
} share;

typedef struct batch {
    sa_pool_job *job;
    void *context;
    share *shares;          // One for each worker.
    atomic_bool handed_out; // Every item has been taken.
    unsigned workers;
    unsigned joined;     // Workers that have taken a number, the caller being number 0.
    atomic_uint helping; // Pool threads that are inside the batch now.
    struct batch *next;
} batch;

static struct {
    pthread_mutex_t lock; // Guards the fields below, and `joined`.
    pthread_cond_t offered;
    pthread_cond_t helper_left;
    batch *open;                // The batches that threads may join.
    atomic_uint offers;         // Counts batches, so that a spinning thread needs no lock.
    _Atomic int64_t last_asked; // When there last was work that spinning threads could share.
    atomic_int callers_core;    // Where the last batch was offered.
    pthread_t threads[SA_MAX_THREADS];
    unsigned thread_count;
    bool stopping; // The threads are being joined, and no batch may open.
} pool = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
          .offered = PTHREAD_COND_INITIALIZER,
          .helper_left = PTHREAD_COND_INITIALIZER};

unsigned sa_pool_workers_for(size_t bytes)
{
    const size_t threads = sa_settings_get()->threads;
    if (threads == 1 || bytes / BYTES_PER_SPINNING_WORKER < 2)
        return 1;
    // Jobs in quick succession keep the threads spinning, once one of them has woken them.
    const int64_t now = sa_clock_now();
    const bool in_succession = now - atomic_exchange(&pool.last_asked, now) < SPIN_NANOSECONDS;
    const size_t least = in_succession ? BYTES_PER_SPINNING_WORKER : BYTES_PER_SLEEPING_WORKER;
    return (unsigned)sa_min(sa_max(bytes / least, 1), threads);
}

static void work_on(batch *work, unsigned worker, unsigned first_share)
{
    sa_fpenv before = sa_fpenv_push();
    for (unsigned i = 0; i < work->workers; i++) {
        share *part = &work->shares[(first_share + i) % work->workers];
        for (size_t item;
             part->next < part->end && (item = atomic_fetch_add(&part->next, 1)) < part->end;)
            work->job(work->context, item, worker);
    }
    atomic_store_explicit(&work->handed_out, true, memory_order_relaxed);
    sa_fpenv_pop(before);
}

static batch *batch_that_wants_help(void)
{
    batch *work = pool.open;
    while (work && (work->joined == work->workers || work->handed_out))
        work = work->next;
    return work;
}

// A helper is of no use on its caller's core. Once all cores have been busy, Linux leaves it queued
// there for many milliseconds after another has become idle.
static void leave_callers_core(void)
{
    const int core = sched_getcpu();
    cpu_set_t allowed;
    if (core != pool.callers_core || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR(core, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

// The caller holds the lock, which this lets go of meanwhile.
static void wait_for_offer(void)
{
    unsigned seen = pool.offers;
    pthread_mutex_unlock(&pool.lock);
    leave_callers_core();
    int64_t spin_until = sa_clock_now() + SPIN_NANOSECONDS;
    while (pool.offers == seen && sa_clock_now() < spin_until)
        sched_yield();
    pthread_mutex_lock(&pool.lock);
    if (pool.offers == seen && !pool.stopping)
        pthread_cond_wait(&pool.offered, &pool.lock);
}

static void *serve(void *number)
{
    pthread_mutex_lock(&pool.lock);
    while (!pool.stopping) {
        batch *work = batch_that_wants_help();
        if (!work) {
            wait_for_offer();
            continue;
        }
        unsigned worker = work->joined++;
        atomic_fetch_add(&work->helping, 1);
        pthread_mutex_unlock(&pool.lock);

        work_on(work, worker, (unsigned)(uintptr_t)number);

        pthread_mutex_lock(&pool.lock);
        atomic_fetch_sub(&work->helping, 1); // The batch may be gone after this.
        pthread_cond_broadcast(&pool.helper_left);
    }
    pthread_mutex_unlock(&pool.lock);
    return NULL;
}

static bool offer(batch *work)
{
    pthread_mutex_lock(&pool.lock);
    bool running = !pool.stopping;
    if (running) {
        work->next = pool.open;
        pool.open = work;
        atomic_store_explicit(&pool.callers_core, sched_getcpu(), memory_order_relaxed);
        pool.offers++;
        while (pool.thread_count + 1 < work->workers &&
               sa_thread_start(&pool.threads[pool.thread_count], "softacl-pool", serve,
                               (void *)(uintptr_t)(pool.thread_count + 1)))
            pool.thread_count++;
    }
    pthread_mutex_unlock(&pool.lock);
    for (unsigned i = 1; running && i < work->workers; i++)
        pthread_cond_signal(&pool.offered);
    return running;
}

static void withdraw(batch *work)
{
    int64_t spin_until = sa_clock_now() + SPIN_NANOSECONDS;
    while (atomic_load(&work->helping) > 0 && sa_clock_now() < spin_until)
        continue;
    pthread_mutex_lock(&pool.lock);
    batch **link = &pool.open;
    while (*link != work)
        link = &(*link)->next;
    *link = work->next;
    while (atomic_load(&work->helping) > 0)
        pthread_cond_wait(&pool.helper_left, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

void sa_pool_run(unsigned workers, size_t items, sa_pool_job *job, void *context)
{
    share shares[SA_MAX_THREADS];
    batch work = {job, context, shares,
                  .workers = (unsigned)sa_min(sa_min(workers, items), SA_MAX_THREADS), .joined = 1};
    for (size_t i = 0, first = 0; i < work.workers; first = shares[i++].end) {
        atomic_init(&shares[i].next, first);
        shares[i].end = first + (items - first) / (work.workers - i);
    }
    bool shared = work.workers > 1 && offer(&work);
    work_on(&work, 0, 0);
    if (!shared)
        return;
    withdraw(&work);
    atomic_store_explicit(&pool.last_asked, sa_clock_now(), memory_order_relaxed);
}

void sa_pool_stop(void)
{
    pthread_mutex_lock(&pool.lock);
    bool ours = !pool.stopping;
    pool.stopping = true;
    pthread_cond_broadcast(&pool.offered);
    pthread_mutex_unlock(&pool.lock);
    if (!ours)
        return;
    for (unsigned i = 0; i < pool.thread_count; i++)
        pthread_join(pool.threads[i], NULL);
    pthread_mutex_lock(&pool.lock);
    pool.thread_count = 0;
    pool.stopping = false;
    pthread_mutex_unlock(&pool.lock);
}

// Leak checkers report the memory of threads that outlive the process.
__attribute__((destructor)) static void stop_at_exit(void)
{
    if (!sa_exit_is_unsafe())
        sa_pool_stop();
}
