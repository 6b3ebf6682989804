// How much memory there is.
#pragma once

#include <stddef.h>

// The host's physical memory, capped by the process's cgroup.
size_t sa_physical_limit(void);
// The lower of RLIMIT_AS and RLIMIT_DATA.
size_t sa_process_limit(void);
// What new blocks may still take of those two limits.
size_t sa_process_room(void);
