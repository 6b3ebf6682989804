// The table of loaded models.
#pragma once

#include <stdatomic.h>

#include "model/workspace.h"
#include "precision/session.h"

typedef struct sa_model {
    sa_object object;
    uint32_t id;
    sa_signature *signature;
    sa_session *session;
    sa_rounding *rounding; // NULL if it computes in its own types.
    aclrtContext context;  // In checked mode, the one that loaded it, or NULL.
    void *token;           // A handle, so that checked mode notes a model that is never unloaded.
    atomic_size_t current_gear; // The last one set, or SA_NO_GEAR.
    atomic_size_t queued_runs;
    atomic_bool warned_of_small_size; // A result has outgrown its buffer's stated size.
    atomic_uint dumped_runs;          // Those that SOFTACL_DUMP has numbered.
    sa_workspace *idle;               // Guarded by the object's lock.
    size_t users;                     // Guarded by the table's lock.
} sa_model;

// Opens the .om file's bytes, which have this signature, and gives the model an ID.
aclError sa_model_add(sa_bytes image, sa_signature *signature, sa_loading how, uint32_t *out_id);

// Finds a loaded model, or fails with ACL_ERROR_GE_EXEC_MODEL_ID_INVALID. Unloading waits until
// each use has ended, which any thread may do.
aclError sa_model_use(uint32_t id, sa_model **out_model);
void sa_model_end_use(sa_model *model);

// An idle workspace, or a new one; or NULL, with a message.
sa_workspace *sa_workspace_take(sa_model *model);
void sa_workspace_give_back(sa_model *model, sa_workspace *workspace);
