#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/arith.h"
#include "base/clock.h"
#include "base/entry.h"
#include "base/fpenv.h"
#include "base/resource.h"
#include "base/settings.h"

// Waking a thread costs the caller several microseconds, and the thread arrives tens later.
enum { BYTES_PER_WORKER = 512 << 10 };
// A helper's last item ends soon, and sleeping for it would cost more than it takes.
enum { SPIN_NANOSECONDS = 50000 };
// Between the tasks of a busy stream, a helper waits this long before it sleeps.
enum { QUEUED_SPIN_NANOSECONDS = 200000 };

typedef struct batch {
    sa_pool_job *job;
    void *context;
    size_t items;
    atomic_size_t next_item;
    unsigned workers;
    unsigned joined;     // Workers that have taken a number, the caller being number 0.
    atomic_uint helping; // Pool threads that are inside the batch now.
    struct batch *next;
} batch;

static struct {
    pthread_mutex_t lock; // Guards the fields below, and `joined`.
    pthread_cond_t offered;
    pthread_cond_t helper_left;
    batch *open;        // The batches that threads may join.
    atomic_uint offers; // Counts batches, so that a spinning thread needs no lock.
    atomic_bool work_is_queued;
    pthread_t threads[SA_MAX_THREADS];
    unsigned thread_count;
    bool stopping; // The threads are being joined, and no batch may open.
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .offered = PTHREAD_COND_INITIALIZER,
          .helper_left = PTHREAD_COND_INITIALIZER};

unsigned sa_pool_workers_for(size_t bytes)
{
    return (unsigned)sa_min(sa_max(bytes / BYTES_PER_WORKER, 1), sa_settings_get()->threads);
}

static void work_on(batch *work, unsigned worker)
{
    sa_fpenv before = sa_fpenv_push();
    for (size_t item; (item = atomic_fetch_add(&work->next_item, 1)) < work->items;)
        work->job(work->context, item, worker);
    sa_fpenv_pop(before);
}

static batch *batch_that_wants_help(void)
{
    batch *work = pool.open;
    while (work && (work->joined == work->workers || atomic_load(&work->next_item) >= work->items))
        work = work->next;
    return work;
}

// The caller holds the lock, which this lets go of meanwhile.
static void wait_for_offer(void)
{
    unsigned seen = pool.offers;
    pthread_mutex_unlock(&pool.lock);
    int64_t spin_until = sa_clock_now() + QUEUED_SPIN_NANOSECONDS;
    while (pool.work_is_queued && pool.offers == seen && sa_clock_now() < spin_until)
        sched_yield();
    pthread_mutex_lock(&pool.lock);
    if (pool.offers == seen && !pool.stopping)
        pthread_cond_wait(&pool.offered, &pool.lock);
}

void sa_pool_expect_work(bool queued)
{
    atomic_store_explicit(&pool.work_is_queued, queued, memory_order_relaxed);
}

static void *serve(void *unused)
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

        work_on(work, worker);

        pthread_mutex_lock(&pool.lock);
        atomic_fetch_sub(&work->helping, 1); // The batch may be gone after this.
        pthread_cond_broadcast(&pool.helper_left);
    }
    pthread_mutex_unlock(&pool.lock);
    return unused;
}

static bool offer(batch *work)
{
    pthread_mutex_lock(&pool.lock);
    bool running = !pool.stopping;
    if (running) {
        work->next = pool.open;
        pool.open = work;
        pool.offers++;
        while (pool.thread_count + 1 < work->workers &&
               sa_thread_start(&pool.threads[pool.thread_count], "softacl-pool", serve, NULL))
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
    batch work = {.job = job,
                  .context = context,
                  .items = items,
                  .workers = (unsigned)sa_min(workers, items),
                  .joined = 1};
    bool shared = work.workers > 1 && offer(&work);
    work_on(&work, 0);
    if (shared)
        withdraw(&work);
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
