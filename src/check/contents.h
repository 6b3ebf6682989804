// uninitialised: reads of device bytes that nothing has written.
#pragma once

#include "check/access_set.h"

void sa_contents_check(const sa_access_set *set, bool uncertain);
// From now on, nothing counts as unwritten.
void sa_contents_assume_written(void);
