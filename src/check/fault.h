// host-access by the program's own loads and stores.
#pragma once

#include <stddef.h>

// A fault at these addresses is the program's access to device memory. The first call installs the
// handler, which passes on all other faults.
void sa_fault_watch(const void *address, size_t size);
void sa_fault_unwatch(const void *address);
