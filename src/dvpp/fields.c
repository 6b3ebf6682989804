#include "dvpp/fields.h"

#include <string.h>

aclError sa_field_read(const void *handle, const sa_object_type *type, const char *argument,
                       size_t offset, void *out, size_t size)
{
    SA_SCOPED char *object = sa_handle_get(handle, type, argument);
    if (!object)
        return ACL_ERROR_INVALID_PARAM;
    sa_lock(object);
    memcpy(out, object + offset, size);
    sa_unlock(object);
    return ACL_SUCCESS;
}

aclError sa_field_write(const void *handle, const sa_object_type *type, const char *argument,
                        size_t offset, const void *value, size_t size)
{
    SA_SCOPED char *object = sa_handle_get(handle, type, argument);
    if (!object)
        return ACL_ERROR_INVALID_PARAM;
    sa_lock(object);
    memcpy(object + offset, value, size);
    sa_unlock(object);
    return ACL_SUCCESS;
}
