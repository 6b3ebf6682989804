#include "engine/threads.h"

#include <semaphore.h>

#include "base/resource.h"
#include "base/tsan.h"

// Stacks must not take the last of the address space, since the engine's threads cannot survive
// a failed malloc as they start.
enum { HEADROOM = 256 << 20 };

typedef struct sa_engine_thread {
    pthread_t thread;
    sem_t assigned;
    void (*run)(void *); // NULL if it is to end unused.
    void *argument;
} engine_thread;

static void *serve(void *argument)
{
    engine_thread *self = argument;
    while (sem_wait(&self->assigned) != 0)
        continue;
    sa_tsan_ignore_begin();
    if (self->run)
        self->run(self->argument);
    sa_tsan_ignore_end();
    return NULL;
}

static engine_thread *start(void)
{
    engine_thread *self = sa_calloc(1, sizeof *self);
    if (self && sem_init(&self->assigned, 0, 0) == 0 &&
        sa_thread_start(&self->thread, "softacl-engine", serve, self))
        return self;
    sa_free(self);
    return NULL;
}

static void keep_only(sa_engine_threads *threads, unsigned count)
{
    while (threads->count > count)
        sa_engine_thread_join(sa_engine_thread_take(threads, NULL, NULL));
}

void sa_engine_threads_start(sa_engine_threads *threads, unsigned wanted)
{
    threads->count = 0;
    void *headroom = wanted > 0 ? sa_pages_map(HEADROOM) : NULL;
    while (headroom && threads->count < wanted && (threads->spare[threads->count] = start()))
        threads->count++;
    sa_pages_unmap(headroom, HEADROOM);
    if (threads->count < wanted) // The program's own threads need their share of what is left.
        keep_only(threads, threads->count / 2);
}

void sa_engine_threads_end(sa_engine_threads *threads)
{
    keep_only(threads, 0);
}

OrtCustomThreadHandle sa_engine_thread_take(void *from, void (*run)(void *), void *argument)
{
    sa_engine_threads *threads = from;
    engine_thread *self = threads->count > 0 ? threads->spare[--threads->count] : start();
    if (!self)
        return NULL;
    self->run = run;
    self->argument = argument;
    sem_post(&self->assigned);
    return (OrtCustomThreadHandle)self;
}

void sa_engine_thread_join(OrtCustomThreadHandle handle)
{
    engine_thread *self = (engine_thread *)handle;
    pthread_join(self->thread, NULL);
    sem_destroy(&self->assigned);
    sa_free(self);
}
