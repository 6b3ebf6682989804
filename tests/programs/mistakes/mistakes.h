// Small Ascend programs, each of which makes one mistake if `wrong`, and is otherwise correct.
// Run as: mistakes NAME wrong|right. Pictures and models are read from the current folder.
#pragma once

#include <stdbool.h>

#include "acl/acl.h"
#include "acl/ops/acl_dvpp.h"

typedef struct mistake {
    const char *name;
    void (*program)(bool wrong);
} mistake;

// Each list ends with a NULL name.
extern const mistake runtime_mistakes[], operator_mistakes[], picture_mistakes[];

// Made by main, which also waits for it at the end.
extern aclrtStream stream;
// Made at its first use, and destroyed by main.
extern acldvppChannelDesc *dvpp_channel;

// Prints a status other than success, and goes on as many programs do.
#define TRY(call) note_status(call)
void note_status(aclError status);

// Blocks from these three are freed by main.
void *device_block(size_t size);
void *device_copy(const void *data, size_t size);
void *dvpp_block(size_t size);
