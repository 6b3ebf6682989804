// What one run needs besides the program's buffers. A model keeps one for each run that it has
// had at once, since fresh pages cost several times the AIPP that fills them.
#pragma once

#include "engine/engine.h"
#include "om/signature.h"

typedef struct sa_scratch {
    void *data;
    size_t capacity;
    // The static AIPP settings whose result it holds, if any, and for how many images.
    const sa_aipp_settings *made_by;
    size_t images;
} sa_scratch;

// Both arrays have the graph's inputs, followed by its outputs.
typedef struct sa_workspace {
    struct sa_workspace *next;
    sa_scratch *scratch;
    sa_engine_tensor tensors[];
} sa_workspace;

// Its tensors have their names and types. Returns NULL, with a message, for lack of memory.
sa_workspace *sa_workspace_new(const sa_signature *signature);
// Frees it, and those that are linked behind it.
void sa_workspaces_free(sa_workspace *workspace, const sa_signature *signature);

// Points a tensor, which has its size, at memory of the workspace's own.
aclError sa_workspace_stage(sa_workspace *workspace, size_t index);
