// The limits of this process's control group: the tightest of v1's, of its v2 group, and of the
// groups above that. Each is SIZE_MAX if there is none.
#pragma once

#include <stddef.h>

size_t sa_cgroup_cpus(void);
size_t sa_cgroup_memory(void);
