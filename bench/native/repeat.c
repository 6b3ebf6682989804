#include "repeat.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_THREADS = 64, SPINS_BEFORE_YIELD = 1 << 14 };

typedef struct team {
    _Alignas(64) atomic_long arrivals;
    char rest_of_line[64 - sizeof(atomic_long)]; // Spinning must not disturb the fields below.
    step_function *step;
    const void *work;
    batch run;
    atomic_int members;
    atomic_bool failed;
} team;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// Waits until every thread has arrived `count` times.
static void meet(team *crew, int64_t count)
{
    if (crew->run.threads == 1)
        return;
    atomic_fetch_add(&crew->arrivals, 1);
    for (long spins = 1; atomic_load(&crew->arrivals) < count * crew->run.threads; spins++)
        if (spins % SPINS_BEFORE_YIELD == 0)
            sched_yield();
}

static double take_part(team *crew)
{
    const batch run = crew->run;
    const int thread = atomic_fetch_add(&crew->members, 1);
    meet(crew, 1);
    const double start = now();
    for (int64_t i = 0; i < run.calls; i++) {
        if (!crew->step(crew->work, (turn){run.first_call + i, thread, run.threads}))
            crew->failed = true;
        meet(crew, i + 2);
    }
    return now() - start;
}

static void *run_helper(void *crew)
{
    take_part(crew);
    return NULL;
}

double repeat(step_function *step, const void *work, batch run)
{
    const int helper_count = run.threads - 1;
    if (helper_count < 0 || helper_count >= MAX_THREADS)
        return -1;
    team crew = {.step = step, .work = work, .run = run};
    pthread_t helpers[MAX_THREADS];
    for (int i = 0; i < helper_count; i++)
        if (pthread_create(&helpers[i], NULL, run_helper, &crew) != 0)
            abort(); // Those already started would wait for ever.
    const double seconds = take_part(&crew);
    for (int i = 0; i < helper_count; i++)
        pthread_join(helpers[i], NULL);
    return crew.failed ? -1 : seconds;
}
