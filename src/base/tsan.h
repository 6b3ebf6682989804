// Hints for a program that runs under ThreadSanitizer while this library is built without it. The
// sanitizer then sees our locks, copies and allocations, but not the atomics that order them.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer chooses these names.
#define SA_TSAN_HOOK __attribute__((weak, visibility("default")))
SA_TSAN_HOOK void __tsan_acquire(void *address);
SA_TSAN_HOOK void __tsan_release(void *address);
SA_TSAN_HOOK void AnnotateIgnoreWritesBegin(const char *file, int line);
SA_TSAN_HOOK void AnnotateIgnoreWritesEnd(const char *file, int line);
// NOLINTEND(bugprone-reserved-identifier)

// What a thread did before a release comes before what another does after a later acquire.
static inline void sa_tsan_release(void *atomic)
{
    if (__tsan_release)
        __tsan_release(atomic);
}

static inline void sa_tsan_acquire(void *atomic)
{
    if (__tsan_acquire)
        __tsan_acquire(atomic);
}

// Bracket a third party's code, whose atomics we cannot annotate. Reads are ignored too.
static inline void sa_tsan_ignore_begin(void)
{
    if (AnnotateIgnoreWritesBegin)
        AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
}

static inline void sa_tsan_ignore_end(void)
{
    if (AnnotateIgnoreWritesEnd)
        AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}
