// For the pieces of a vector loop, which is compiled once for each set of constant arguments.
#pragma once

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SA_INSTRUMENTED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || \
    __has_feature(coverage_sanitizer)
#define SA_INSTRUMENTED
#endif
#endif

// Instrumenting every copy would take the compiler minutes, and check nothing more.
#if defined(SA_INSTRUMENTED)
#define SA_INLINE static __attribute__((noinline, unused))
#else
#define SA_INLINE static inline __attribute__((always_inline))
#endif
