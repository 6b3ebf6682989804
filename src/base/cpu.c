#include "base/cpu.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "base/arith.h"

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

// Number `index` of a file of numbers; 0 if there is none, or if it reads "max" or -1.
static size_t read_number(const char *group, const char *name, int index)
{
    char path[PATH_MAX], line[64];
    if (snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", group, name) >= (int)sizeof path)
        return 0;
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *cursor = fgets(line, sizeof line, file);
    fclose(file);
    long number = 0;
    for (int i = 0; cursor && i <= index; i++)
        number = strtol(cursor, &cursor, 10);
    return number > 0 ? (size_t)number : 0;
}

static size_t cpus_of_quota(size_t quota, size_t period)
{
    return quota && period ? sa_div_up(quota, period) : UINT_MAX;
}

// Finds this process's cgroup v2 path, or "" if it has none.
static void find_cgroup(char group[PATH_MAX])
{
    char line[PATH_MAX];
    group[0] = '\0';
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "0::", 3) == 0)
            snprintf(group, PATH_MAX, "%.*s", (int)strcspn(line + 3, "\n"), line + 3);
    fclose(file);
}

// The tightest quota: that of cgroup v1, or of the v2 group or any group above it.
static size_t cgroup_cpus(void)
{
    size_t cpus = cpus_of_quota(read_number("/cpu", "cpu.cfs_quota_us", 0),
                                read_number("/cpu", "cpu.cfs_period_us", 0));
    char group[PATH_MAX];
    find_cgroup(group);
    for (;;) {
        cpus = sa_min(cpus, cpus_of_quota(read_number(group, "cpu.max", 0),
                                          read_number(group, "cpu.max", 1)));
        char *slash = strrchr(group, '/');
        if (!slash)
            return cpus;
        *slash = '\0';
    }
}

unsigned sa_cpu_count(void)
{
    cpu_set_t allowed;
    long cpus = sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0
                    ? CPU_COUNT(&allowed)
                    : sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)sa_min(cpus > 0 ? (size_t)cpus : 1, cgroup_cpus());
}
