// Work that goes ahead here, although a chip would refuse it or behave differently.
#pragma once

#include "base/attributes.h"

typedef enum sa_dvpp_warning {
    SA_DVPP_CHIP_LIMIT, // Silent unless SOFTACL_SOC selects a chip.
    SA_DVPP_WRONG_ALLOCATOR,
} sa_dvpp_warning;

// The message gives the values, the rule and the mend. In checked mode a chip's limit becomes a
// finding; the wrong allocator is left to sa_check_misuse, which knows the block's history.
void sa_dvpp_warn(sa_dvpp_warning kind, const char *format, ...) SA_PRINTF(2, 3);

#define SA_WARN_CHIP_LIMIT(...) sa_dvpp_warn(SA_DVPP_CHIP_LIMIT, __VA_ARGS__)
