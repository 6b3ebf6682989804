// Allocation on the current context's device.
#pragma once

#include "runtime/memory/table.h"

aclError sa_allocate_on_device(sa_block_kind kind, size_t size, size_t tail, void **out_address);
