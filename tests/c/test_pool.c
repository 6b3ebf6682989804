#include <sched.h>
#include <signal.h>
#include <stdlib.h>

#include "base/pool.h"
#include "base/resource.h"
#include "tasks.h"

enum { WORKERS = 4, ITEMS = 1000 };

typedef struct tally {
    atomic_int visits[ITEMS];
    atomic_int inside[WORKERS];
    atomic_int clashes;
} tally;

static void visit(void *context, size_t item, unsigned worker)
{
    tally *self = context;
    self->clashes += worker >= WORKERS || self->inside[worker]++ > 0;
    self->visits[item]++;
    self->inside[worker % WORKERS]--;
}

static void *run_and_check(void *unused)
{
    for (size_t items = 0; items <= ITEMS; items += 50) {
        tally counts = {0};
        sa_pool_run(WORKERS, items, visit, &counts);
        assert_int_equal(counts.clashes, 0);
        for (size_t i = 0; i < ITEMS; i++)
            assert_int_equal(counts.visits[i], i < items);
    }
    return unused;
}

static void each_item_runs_once_even_when_callers_compete(void **state)
{
    (void)state;
    pthread_t rival;
    assert_true(sa_thread_start(&rival, "rival", run_and_check, NULL));
    run_and_check(NULL);
    pthread_join(rival, NULL);
}

typedef struct meeting {
    pthread_barrier_t barrier;
    atomic_int deaf_to_signals;
} meeting;

static void meet(void *context, size_t item, unsigned worker)
{
    (void)item, (void)worker;
    meeting *self = context;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    self->deaf_to_signals += sigismember(&blocked, SIGINT) && !sigismember(&blocked, SIGSEGV);
    pthread_barrier_wait(&self->barrier);
}

static void workers_run_at_once_and_leave_signals_to_the_program(void **state)
{
    (void)state;
    meeting all = {0};
    pthread_barrier_init(&all.barrier, NULL, WORKERS);
    sa_pool_run(WORKERS, WORKERS, meet, &all);
    assert_int_equal(all.deaf_to_signals, WORKERS - 1);
}

typedef struct affinities {
    pthread_barrier_t barrier;
    cpu_set_t of[WORKERS];
} affinities;

static void note_affinity(void *context, size_t item, unsigned worker)
{
    (void)item;
    affinities *self = context;
    sched_getaffinity(0, sizeof self->of[worker], &self->of[worker]);
    pthread_barrier_wait(&self->barrier);
}

// The caller visits each core, and so meets every helper.
static void a_helper_that_leaves_the_callers_core_keeps_its_affinity(void **state)
{
    (void)state;
    cpu_set_t allowed, one;
    assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    run_and_check(NULL); // The helpers inherit the affinity when they start.
    for (int core = 0; core < CPU_SETSIZE; core++) {
        CPU_ZERO(&one);
        CPU_SET(core, &one);
        if (CPU_ISSET(core, &allowed) && sched_setaffinity(0, sizeof one, &one) == 0)
            run_and_check(NULL);
    }
    assert_int_equal(sched_setaffinity(0, sizeof allowed, &allowed), 0);
    affinities all = {0};
    pthread_barrier_init(&all.barrier, NULL, WORKERS);
    sa_pool_run(WORKERS, WORKERS, note_affinity, &all);
    for (size_t i = 0; i < WORKERS; i++)
        assert_true(CPU_EQUAL(&all.of[i], &allowed));
}

static void small_work_gets_one_thread(void **state)
{
    (void)state;
    assert_int_equal(sa_pool_workers_for(0), 1);
    assert_int_equal(sa_pool_workers_for(50000), 1);
    assert_int_equal(sa_pool_workers_for(SIZE_MAX), WORKERS);
}

int main(void)
{
    setenv("SOFTACL_THREADS", "4", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_item_runs_once_even_when_callers_compete),
        cmocka_unit_test(workers_run_at_once_and_leave_signals_to_the_program),
        cmocka_unit_test(a_helper_that_leaves_the_callers_core_keeps_its_affinity),
        cmocka_unit_test(small_work_gets_one_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
