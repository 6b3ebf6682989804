// Turns a call into a command, which holds all that the run needs.
#pragma once

#include "acl/acl_mdl.h"

// As aclmdlExecuteAsync.
aclError sa_model_queue_run(uint32_t id, const aclmdlDataset *input, aclmdlDataset *output,
                            aclrtStream stream);
