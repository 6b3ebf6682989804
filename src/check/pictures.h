// picture-mismatch: a picture that DVPP wrote is read as another.
#pragma once

#include "check/access_set.h"

void sa_pictures_check(const sa_access_set *set, bool uncertain);
// Forgets the block's pictures that meet the bytes.
void sa_pictures_forget(sa_shadow *block, const sa_region *bytes);
