// The Ascend chips whose limits softacl can apply.
#pragma once

#include "base/attributes.h"

// One bit each, so that a rule can name a set of families.
typedef enum sa_family {
    SA_FAMILY_UNKNOWN = 0,
    SA_FAMILY_950 = 1 << 0,
    SA_FAMILY_A3 = 1 << 1,
    SA_FAMILY_A2 = 1 << 2,
    SA_FAMILY_310B = 1 << 3,
    SA_FAMILY_310P = 1 << 4,
    SA_FAMILY_310 = 1 << 5,
    SA_FAMILY_910 = 1 << 6,
} sa_family;

// Those whose fp16 only saturates. The others give infinities and NaN by default.
enum { SA_SATURATING_FAMILIES = SA_FAMILY_310B | SA_FAMILY_310P | SA_FAMILY_310 | SA_FAMILY_910 };

SA_TOOL_API sa_family sa_chip_family(const char *soc_name);
