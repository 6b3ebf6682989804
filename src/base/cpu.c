#include "base/cpu.h"

#include <sched.h>
#include <unistd.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "base/arith.h"
#include "base/cgroup.h"

const char *sa_isa_name(sa_isa isa)
{
    static const char *const names[SA_ISA_COUNT] = {"scalar", "avx2", "avx512", "neon"};
    return names[isa];
}

#if defined(__x86_64__)
// The builtin also checks that the system saves the registers. Clang's does not know F16C.
static bool has_avx2(void)
{
    unsigned eax, ebx, ecx, edx;
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);
}

static bool has_avx512(void)
{
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vnni");
}
#endif

bool sa_isa_supported(sa_isa isa)
{
#if defined(__x86_64__)
    if (isa == SA_ISA_AVX2)
        return has_avx2();
    if (isa == SA_ISA_AVX512)
        return has_avx512();
#elif defined(__aarch64__)
    if (isa == SA_ISA_NEON)
        return true;
#endif
    return isa == SA_ISA_SCALAR;
}

unsigned sa_cpu_count(void)
{
    cpu_set_t allowed;
    long cpus = sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0
                    ? CPU_COUNT(&allowed)
                    : sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)sa_min(cpus > 0 ? (size_t)cpus : 1, sa_cgroup_cpus());
}
