#include "base/fields.h"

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

static aclError check_param(const sa_field_table *table, int paramType, size_t length, bool exactly)
{
    if (paramType < 0 || (size_t)paramType >= table->count)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "paramType is %d; it must be from 0 to %zu",
                       paramType, table->count - 1);
    const size_t size = table->fields[paramType].size;
    if (length < size || (exactly && length != size))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "length is %zu; for paramType %d it must be %s%zu",
                       length, paramType, exactly ? "" : "at least ", size);
    return ACL_SUCCESS;
}

aclError sa_field_set_by_number(const sa_field_table *table, void *channelDesc, int paramType,
                                size_t length, const void *param)
{
    SA_REQUIRE(param);
    SA_TRY(check_param(table, paramType, length, true));
    const sa_numbered_field *field = &table->fields[paramType];
    uint32_t value;
    memcpy(&value, param, sizeof value);
    if (field->check)
        SA_TRY(field->check(value));
    if (field->name && value > field->most)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "%s is %u; it must be at most %u", field->name,
                       value, field->most);
    if (field->most && value > field->most)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "param holds %u; for paramType %d it must be at most %u", value, paramType,
                       field->most);
    return sa_field_write(channelDesc, table->type, "channelDesc", field->offset, param, length);
}

aclError sa_field_get_by_number(const sa_field_table *table, const void *channelDesc, int paramType,
                                size_t length, size_t *paramRetSize, void *param)
{
    SA_REQUIRE(paramRetSize);
    SA_REQUIRE(param);
    SA_TRY(check_param(table, paramType, length, false));
    const sa_numbered_field *field = &table->fields[paramType];
    SA_TRY(
        sa_field_read(channelDesc, table->type, "channelDesc", field->offset, param, field->size));
    *paramRetSize = field->size;
    return ACL_SUCCESS;
}
