// What this machine's processors offer.
#pragma once

#include <stdbool.h>

#include "base/attributes.h"

typedef enum sa_isa {
    SA_ISA_SCALAR,
    SA_ISA_AVX2,
    SA_ISA_AVX512,
    SA_ISA_NEON,
    SA_ISA_COUNT,
} sa_isa;

const char *sa_isa_name(sa_isa isa);
// A CPU that has AVX-512 also has AVX2, so the AVX-512 table may reuse AVX2 kernels.
bool sa_isa_supported(sa_isa isa);

// The CPUs that this process may use: its affinity, capped by its cgroup's quota.
unsigned sa_cpu_count(void);
