// overlap: one task's output meets its input, or two rows of a scatter meet.
#pragma once

#include "check/access_set.h"

// It sorts the set's rows.
void sa_overlap_check(sa_access_set *set);
