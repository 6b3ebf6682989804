// Loading and running models through configuration handles.
#include <string.h>

#include "acl/acl_mdl.h"
#include "base/entry.h"
#include "base/error.h"
#include "base/object.h"
#include "base/resource.h"
#include "check/check.h"
#include "model/execute.h"
#include "model/load.h"
#include "runtime/synchronize.h"

enum { ATTRIBUTES = ACL_MDL_DYNAMIC_TASK_SIZET + 1, MOST_PATH_BYTES = 1 << 16 };

typedef union attribute {
    int32_t number;
    size_t size;
    void *pointer;
} attribute;

// Its lock guards it.
typedef struct config {
    sa_object object;
    attribute values[ATTRIBUTES];
    uint32_t given; // A bit for each.
    char *path;     // A copy, since programs pass the address of a temporary.
} config;

static void finalize(void *self)
{
    sa_free(((config *)self)->path);
}

static const sa_object_type load_type = {.name = "aclmdlConfigHandle", .finalize = finalize};
static const sa_object_type execute_type = {.name = "aclmdlExecConfigHandle"};

aclmdlConfigHandle *aclmdlCreateConfigHandle(void)
{
    SA_ENTER_OR(NULL);
    return sa_handle_open(sa_object_new(&load_type, sizeof(config)));
}

aclError aclmdlDestroyConfigHandle(aclmdlConfigHandle *handle)
{
    SA_ENTER();
    return sa_handle_destroy(handle, &load_type, "handle");
}

aclmdlExecConfigHandle *aclmdlCreateExecConfigHandle(void)
{
    SA_ENTER_OR(NULL);
    return sa_handle_open(sa_object_new(&execute_type, sizeof(config)));
}

aclError aclmdlDestroyExecConfigHandle(const aclmdlExecConfigHandle *handle)
{
    SA_ENTER();
    return sa_handle_destroy(handle, &execute_type, "handle");
}

static aclError read_attribute(int attr, int last, size_t size, const void *attrValue,
                               size_t valueSize, attribute *out)
{
    SA_REQUIRE(attrValue);
    if (attr < 0 || attr > last)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "attr is %d; it must be from 0 to %d", attr, last);
    if (valueSize != size)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "valueSize is %zu; for attr %d it must be %zu, and attrValue must point at "
                       "the value, even if that is a pointer",
                       valueSize, attr, size);
    *out = (attribute){.size = 0};
    memcpy(out, attrValue, size);
    return ACL_SUCCESS;
}

// Takes over `path`, which replaces the handle's unless it is NULL.
static aclError store(void *handle, const sa_object_type *type, int attr, attribute value,
                      char *path)
{
    SA_SCOPED config *self = sa_handle_get(handle, type, "handle");
    char *unwanted = path;
    if (self) {
        sa_lock(self);
        self->values[attr] = value;
        self->given |= 1U << attr;
        if (path) {
            unwanted = self->path;
            self->path = path;
        }
        sa_unlock(self);
    }
    sa_free(unwanted);
    return self ? ACL_SUCCESS : sa_handle_error(handle);
}

aclError aclmdlSetConfigOpt(aclmdlConfigHandle *handle, aclmdlConfigAttr attr,
                            const void *attrValue, size_t valueSize)
{
    SA_ENTER();
    attribute value;
    SA_TRY(read_attribute((int)attr, ATTRIBUTES - 1,
                          attr == ACL_MDL_PRIORITY_INT32 ? sizeof(int32_t) : sizeof(size_t),
                          attrValue, valueSize, &value));
    if (attr == ACL_MDL_LOAD_TYPE_SIZET &&
        (value.size < ACL_MDL_LOAD_FROM_FILE || value.size > ACL_MDL_LOAD_FROM_MEM_WITH_Q))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "ACL_MDL_LOAD_TYPE_SIZET is %zu; it must be from %d to %d", value.size,
                       ACL_MDL_LOAD_FROM_FILE, ACL_MDL_LOAD_FROM_MEM_WITH_Q);
    if (attr == ACL_MDL_PATH_PTR &&
        (!value.pointer || strnlen(value.pointer, MOST_PATH_BYTES) == MOST_PATH_BYTES))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "ACL_MDL_PATH_PTR is %p; it must be a path of fewer than %d bytes",
                       value.pointer, MOST_PATH_BYTES);
    char *path = attr == ACL_MDL_PATH_PTR ? sa_strdup(value.pointer) : NULL;
    if (attr == ACL_MDL_PATH_PTR && !path)
        return SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is no memory for the path");
    return store(handle, &load_type, (int)attr, value, path);
}

// The configuration is locked.
static aclError load(const config *self, uint32_t *modelId)
{
    const attribute *values = self->values;
    const size_t type = values[ACL_MDL_LOAD_TYPE_SIZET].size;
    if (type == 0)
        return SA_FAIL(
            ACL_ERROR_INVALID_PARAM,
            "handle has no ACL_MDL_LOAD_TYPE_SIZET; it must be set with aclmdlSetConfigOpt");
    if (type >= ACL_MDL_LOAD_FROM_FILE_WITH_Q)
        return SA_UNSUPPORTED(
            ACL_ERROR_FEATURE_UNSUPPORTED,
            "ACL_MDL_LOAD_TYPE_SIZET is %zu, which loads with queues; softacl has none", type);
    if (type == ACL_MDL_LOAD_FROM_FILE_WITH_MEM || type == ACL_MDL_LOAD_FROM_MEM_WITH_MEM)
        SA_TRY(sa_load_check_memory(
            values[ACL_MDL_WORKSPACE_ADDR_PTR].pointer, values[ACL_MDL_WORKSPACE_SIZET].size,
            values[ACL_MDL_WEIGHT_ADDR_PTR].pointer, values[ACL_MDL_WEIGHT_SIZET].size));
    const bool from_file = type < ACL_MDL_LOAD_FROM_MEM;
    if (from_file ? !self->path : !values[ACL_MDL_MEM_ADDR_PTR].pointer)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "handle has no %s; load type %zu needs it",
                       from_file ? "ACL_MDL_PATH_PTR" : "ACL_MDL_MEM_ADDR_PTR", type);
    return from_file ? sa_load_file(self->path, modelId)
                     : sa_load_memory(values[ACL_MDL_MEM_ADDR_PTR].pointer,
                                      values[ACL_MDL_MEM_SIZET].size, modelId);
}

aclError aclmdlLoadWithConfig(const aclmdlConfigHandle *handle, uint32_t *modelId)
{
    SA_ENTER();
    SA_REQUIRE(modelId);
    SA_SCOPED config *self = sa_handle_get(handle, &load_type, "handle");
    if (!self)
        return sa_handle_error(handle);
    sa_lock(self);
    aclError status = load(self, modelId);
    sa_unlock(self);
    return status;
}

aclError aclmdlSetExecConfigOpt(aclmdlExecConfigHandle *handle, aclmdlExecConfigAttr attr,
                                const void *attrValue, size_t valueSize)
{
    SA_ENTER();
    const bool is_timeout =
        attr == ACL_MDL_STREAM_SYNC_TIMEOUT || attr == ACL_MDL_EVENT_SYNC_TIMEOUT;
    attribute value;
    SA_TRY(read_attribute((int)attr, ACL_MDL_MEC_TIMETHR_SIZET,
                          is_timeout ? sizeof(int32_t) : sizeof(size_t), attrValue, valueSize,
                          &value));
    if (is_timeout && value.number < -1)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "the time-out is %d; it must be -1, or a number of milliseconds",
                       value.number);
    return store(handle, &execute_type, (int)attr, value, NULL);
}

static aclError read_timeout(const aclmdlExecConfigHandle *handle, int32_t *out_timeout)
{
    SA_SCOPED config *self = sa_handle_get(handle, &execute_type, "handle");
    if (!self)
        return sa_handle_error(handle);
    sa_lock(self);
    *out_timeout = self->given >> ACL_MDL_STREAM_SYNC_TIMEOUT & 1
                       ? self->values[ACL_MDL_STREAM_SYNC_TIMEOUT].number
                       : -1;
    sa_unlock(self);
    return ACL_SUCCESS;
}

aclError aclmdlExecuteV2(uint32_t modelId, const aclmdlDataset *input, aclmdlDataset *output,
                         aclrtStream stream, const aclmdlExecConfigHandle *handle)
{
    SA_ENTER();
    int32_t timeout = -1;
    SA_TRY(read_timeout(handle, &timeout));
    SA_TRY(sa_model_queue_run(modelId, input, output, stream));
    return sa_stream_synchronize(stream, timeout);
}

aclError aclmdlExecuteAsyncV2(uint32_t modelId, const aclmdlDataset *input, aclmdlDataset *output,
                              aclrtStream stream, const aclmdlExecConfigHandle *handle)
{
    SA_ENTER();
    int32_t unused;
    SA_TRY(read_timeout(handle, &unused));
    return sa_model_queue_run(modelId, input, output, stream);
}
