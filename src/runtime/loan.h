// Memory that the program has lent, and that counts as a device block meanwhile.
#pragma once

#include "runtime/memory/table.h"

// Of the loans that hold `address`, returns the one that reaches furthest, retained; or NULL.
sa_block *sa_loan_find(const void *address);
