#include "runtime/memory/limits.h"

#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/cgroup.h"
#include "check/check.h"

size_t sa_physical_limit(void)
{
    static atomic_size_t limit;
    if (!limit)
        limit = sa_min((size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize(), sa_cgroup_memory());
    return limit;
}

size_t sa_process_limit(void)
{
    struct rlimit space, data;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    return sa_min(space.rlim_cur, data.rlim_cur);
}

size_t sa_process_room(void)
{
    struct rlimit space, data;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    size_t mapped_pages = 0, data_pages = 0, page = (size_t)getpagesize();
    FILE *file = sa_process_limit() == RLIM_INFINITY ? NULL : fopen("/proc/self/statm", "re");
    if (!file)
        return sa_process_limit();
    if (fscanf(file, "%zu %*u %*u %*u %*u %zu", &mapped_pages, &data_pages) != 2)
        mapped_pages = 0;
    fclose(file);
    size_t addresses = space.rlim_cur - sa_min(mapped_pages * page, space.rlim_cur);
    // A guarded block has two ranges of addresses.
    return sa_min(addresses / (1 + sa_check_guards_memory()),
                  data.rlim_cur - sa_min(data_pages * page, data.rlim_cur));
}
