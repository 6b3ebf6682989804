// Monotonic time in nanoseconds, and waits that end by it.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "base/error.h"

#define SA_MILLISECOND INT64_C(1000000)
#define SA_SECOND INT64_C(1000000000)
#define SA_NEVER INT64_MAX

static inline int64_t sa_clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SA_SECOND + now.tv_nsec;
}

// Prepares a condition variable for sa_cond_wait_until.
static inline void sa_cond_init(pthread_cond_t *cond)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(cond, &attributes);
    pthread_condattr_destroy(&attributes);
}

// Returns false if `deadline`, which may be SA_NEVER, has passed.
static inline bool sa_cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *lock, int64_t deadline)
{
    if (deadline == SA_NEVER)
        return pthread_cond_wait(cond, lock) == 0;
    struct timespec until = {.tv_sec = deadline / SA_SECOND, .tv_nsec = deadline % SA_SECOND};
    return pthread_cond_timedwait(cond, lock, &until) == 0;
}

static inline void sa_sleep(int64_t duration)
{
    nanosleep(&(struct timespec){duration / SA_SECOND, duration % SA_SECOND}, NULL);
}

// Turns a timeout in milliseconds into a deadline.
static inline aclError sa_deadline_after(int32_t timeout, int64_t *out_deadline)
{
    if (timeout < -1)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "timeout is %d; it must be -1 (for ever) or a number of milliseconds",
                       timeout);
    *out_deadline = timeout == -1 ? SA_NEVER : sa_clock_now() + timeout * SA_MILLISECOND;
    return ACL_SUCCESS;
}
