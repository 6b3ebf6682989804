// The thread pool. It takes several jobs at once, and each caller works too. Its threads spin
// briefly after a job, and then sleep.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// `worker` is below the `workers` given to sa_pool_run, and no two calls that run at once share
// it, so it may index scratch memory. A job must not wait for a stream, and cannot fail.
typedef void sa_pool_job(void *context, size_t item, unsigned worker);

// How many threads are worth waking for work that reads and writes `bytes` in all: from 1 to
// SOFTACL_THREADS.
unsigned sa_pool_workers_for(size_t bytes);

// Calls `job` once for each item below `items`, on at most `workers` threads, and returns when
// all are done. Threads that finish early take over items, so make several for each worker. If the
// pool's threads are busy, or it cannot start a thread, the caller does the work alone. Jobs run
// with the default floating-point control word.
void sa_pool_run(unsigned workers, size_t items, sa_pool_job *job, void *context);

// Ends the threads, once they have done their items. The next job starts new ones.
void sa_pool_stop(void);
