// The engine's threads. It hangs if one of them cannot start, so they are started before it asks,
// and it is told how many there are. They start as ours do, and take none of the program's signals.
#pragma once

#include "base/settings.h"
#include "engine/ort_api.h"

typedef struct sa_engine_threads {
    struct sa_engine_thread *spare[SA_MAX_THREADS];
    unsigned count;
} sa_engine_threads;

// Starts `wanted` threads, or fewer if the system is short of threads or of address space.
void sa_engine_threads_start(sa_engine_threads *threads, unsigned wanted);
// Ends those that the engine has not taken.
void sa_engine_threads_end(sa_engine_threads *threads);

// For the engine. The first takes an sa_engine_threads.
sa_ort_thread_starter sa_engine_thread_take;
sa_ort_thread_joiner sa_engine_thread_join;
