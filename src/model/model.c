#include "model/model.h"

#include <stdlib.h>
#include <string.h>

#include "base/entry.h"
#include "base/resource.h"
#include "model/review.h"
#include "onnx/status.h"
#include "runtime/queue/scheduler.h"

typedef struct entry {
    uint32_t id;
    sa_model *model;
} entry;

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER; // Guards the fields below.
static pthread_cond_t use_ended = PTHREAD_COND_INITIALIZER;
static entry *table; // In the order of the IDs.
static size_t table_count, table_capacity;
static _Atomic uint32_t last_id; // Messages also read it without the lock.

static const sa_object_type token_type = {.name = "model", .is_bookkeeping = true};

static void finalize(void *object)
{
    sa_model *self = object;
    sa_workspaces_free(self->idle, self->signature);
    sa_engine_close(self->session);
    sa_release(self->rounding);
    sa_release(self->signature);
    sa_handle_close(self->token, &token_type, NULL);
}

static aclError enter_in_table(sa_model *model, uint32_t *out_id)
{
    pthread_mutex_lock(&table_lock);
    entry *grown = last_id < UINT32_MAX
                       ? sa_grow(table, &table_capacity, table_count + 1, sizeof *table)
                       : NULL;
    if (grown) {
        table = grown;
        *out_id = model->id = ++last_id;
        table[table_count++] = (entry){model->id, model};
    }
    pthread_mutex_unlock(&table_lock);
    return grown ? ACL_SUCCESS : SA_NO_MEMORY_FOR("another model");
}

aclError sa_model_add(sa_bytes image, sa_signature *signature, sa_loading how, uint32_t *out_id)
{
    static const sa_object_type type = {.name = "model", .finalize = finalize};
    sa_model *model = sa_object_new(&type, sizeof *model);
    if (!model)
        return SA_NO_MEMORY;
    model->signature = sa_retain(signature);
    atomic_init(&model->current_gear, SA_NO_GEAR);
    model->context = sa_context_expect("loads a model");
    if (sa_check_on())
        model->token = sa_handle_open(sa_object_new(&token_type, sizeof(sa_object)));
    sa_model_review(signature);
    aclError status = sa_session_open(image, signature, how, &model->session, &model->rounding);
    if (status == ACL_SUCCESS)
        status = enter_in_table(model, out_id);
    if (status != ACL_SUCCESS)
        sa_release(model);
    return status;
}

static int compare_ids(const void *id, const void *item)
{
    uint32_t a = *(const uint32_t *)id, b = ((const entry *)item)->id;
    return (a > b) - (a < b);
}

// The table is locked.
static entry *find(uint32_t id)
{
    return table ? bsearch(&id, table, table_count, sizeof *table, compare_ids) : NULL;
}

static aclError refuse_id(uint32_t id)
{
    bool unloaded = id >= 1 && id <= last_id;
    if (unloaded)
        sa_check_unloaded(id);
    return SA_FAIL(ACL_ERROR_GE_EXEC_MODEL_ID_INVALID,
                   "modelId is %u, which %s; it must be a loaded model", id,
                   unloaded ? "was unloaded" : "no load has returned");
}

aclError sa_model_use(uint32_t id, sa_model **out_model)
{
    pthread_mutex_lock(&table_lock);
    entry *found = find(id);
    if (found) {
        *out_model = found->model;
        found->model->users++;
    }
    pthread_mutex_unlock(&table_lock);
    return found ? ACL_SUCCESS : refuse_id(id);
}

void sa_model_end_use(sa_model *model)
{
    pthread_mutex_lock(&table_lock);
    if (--model->users == 0)
        pthread_cond_broadcast(&use_ended);
    pthread_mutex_unlock(&table_lock);
}

// A blocking callback holds up its stream, so waiting here for that stream's runs could deadlock.
static aclError check_can_wait(uint32_t id)
{
    sa_model *model;
    SA_TRY(sa_model_use(id, &model));
    bool queued = atomic_load(&model->queued_runs) > 0;
    sa_model_end_use(model);
    return queued ? sa_scheduler_check_outside(SA_ALL_STREAMS) : ACL_SUCCESS;
}

aclError aclmdlUnload(uint32_t modelId)
{
    SA_ENTER();
    SA_TRY(check_can_wait(modelId));
    sa_scheduler_resume();
    pthread_mutex_lock(&table_lock);
    entry *found = find(modelId);
    sa_model *model = found ? found->model : NULL;
    if (found)
        memmove(found, found + 1, (size_t)(table + --table_count - found) * sizeof *found);
    while (model && model->users > 0)
        pthread_cond_wait(&use_ended, &table_lock);
    pthread_mutex_unlock(&table_lock);
    if (!model)
        return refuse_id(modelId);
    sa_check_model_context(model->context, sa_context_expect("unloads a model"), modelId);
    sa_check_waited_for_users(model, 1);
    sa_release(model);
    return ACL_SUCCESS;
}

sa_workspace *sa_workspace_take(sa_model *model)
{
    sa_lock(model);
    sa_workspace *workspace = model->idle;
    if (workspace)
        model->idle = workspace->next;
    sa_unlock(model);
    return workspace ? workspace : sa_workspace_new(model->signature);
}

void sa_workspace_give_back(sa_model *model, sa_workspace *workspace)
{
    sa_lock(model);
    workspace->next = model->idle;
    model->idle = workspace;
    sa_unlock(model);
}
