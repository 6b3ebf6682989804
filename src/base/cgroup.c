#include "base/cgroup.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"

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
    return quota && period ? sa_div_up(quota, period) : SIZE_MAX;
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

static size_t tightest_in_v2(size_t (*limit_of)(const char *group))
{
    char group[PATH_MAX];
    find_cgroup(group);
    size_t tightest = limit_of(group);
    for (char *slash; (slash = strrchr(group, '/'));) {
        *slash = '\0';
        tightest = sa_min(tightest, limit_of(group));
    }
    return tightest;
}

static size_t cpus_of_group(const char *group)
{
    return cpus_of_quota(read_number(group, "cpu.max", 0), read_number(group, "cpu.max", 1));
}

size_t sa_cgroup_cpus(void)
{
    return sa_min(cpus_of_quota(read_number("/cpu", "cpu.cfs_quota_us", 0),
                                read_number("/cpu", "cpu.cfs_period_us", 0)),
                  tightest_in_v2(cpus_of_group));
}

static size_t read_bytes(const char *group, const char *name)
{
    size_t bytes = read_number(group, name, 0);
    return bytes ? bytes : SIZE_MAX;
}

static size_t memory_of_group(const char *group)
{
    return read_bytes(group, "memory.max");
}

size_t sa_cgroup_memory(void)
{
    return sa_min(read_bytes("/memory", "memory.limit_in_bytes"), tightest_in_v2(memory_of_group));
}
