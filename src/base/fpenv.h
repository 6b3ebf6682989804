// The floating-point control word. Programs may flush subnormals, change the rounding or unmask
// exceptions, and new threads inherit all that. Push and pop around any arithmetic of ours and any
// engine call, but never across a program's callback. Tasks and pool jobs already run inside one.
#pragma once

#include <stdint.h>

#if defined(__x86_64__)

typedef struct sa_fpenv {
    uint32_t sse;
    uint16_t x87; // The C library's strtod and printf take their rounding mode from here.
} sa_fpenv;

static inline sa_fpenv sa_fpenv_read(void)
{
    sa_fpenv now;
    __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(now.sse), "=m"(now.x87) : : "memory");
    return now;
}

// Writing either register is slow, so leave alone what is right already.
static inline void sa_fpenv_pop(sa_fpenv wanted)
{
    sa_fpenv now = sa_fpenv_read();
    if (now.sse != wanted.sse)
        __asm__ volatile("ldmxcsr %0" : : "m"(wanted.sse) : "memory");
    if (now.x87 != wanted.x87) // A pending flag would trap once its exception is unmasked.
        __asm__ volatile("fnclex; fldcw %0" : : "m"(wanted.x87) : "memory");
}

// Selects IEEE defaults, and returns the state to give to sa_fpenv_pop.
static inline sa_fpenv sa_fpenv_push(void)
{
    enum { SSE_DEFAULT = 0x1F80, SSE_FLAGS = 0x3F, X87_DEFAULT = 0x37F };
    sa_fpenv before = sa_fpenv_read();
    sa_fpenv_pop((sa_fpenv){SSE_DEFAULT | (before.sse & SSE_FLAGS), X87_DEFAULT});
    return before;
}

#elif defined(__aarch64__)

typedef uint64_t sa_fpenv;

static inline void sa_fpenv_pop(sa_fpenv wanted)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(wanted) : "memory");
}

static inline sa_fpenv sa_fpenv_push(void)
{
    sa_fpenv before;
    __asm__ volatile("mrs %0, fpcr" : "=r"(before) : : "memory");
    sa_fpenv_pop(0);
    return before;
}

#else
#error "softacl supports x86-64 and AArch64"
#endif
