// Defines the many exported functions that only create, destroy, set or get.
#pragma once

#include "base/entry.h"
#include "base/error.h"
#include "base/object.h"

// Copy `size` bytes at `offset` of the object behind `handle`, under its lock. They fail with a
// message about `argument`, and a failed read leaves `out` as it was.
aclError sa_field_read(const void *handle, const sa_object_type *type, const char *argument,
                       size_t offset, void *out, size_t size);
aclError sa_field_write(const void *handle, const sa_object_type *type, const char *argument,
                        size_t offset, const void *value, size_t size);

// `kind` names both the struct and, followed by `_type`, its sa_object_type.
#define SA_FIELD_READ(kind, handle, argument, field, out) \
    sa_field_read(handle, &kind##_type, argument, offsetof(kind, field), out, sizeof *(out))
#define SA_FIELD_WRITE(kind, handle, field, value) \
    sa_field_write(handle, &kind##_type, #handle, offsetof(kind, field), &(value), sizeof(value))

// A field that programs set and get by number, through a pointer to its value.
typedef struct sa_numbered_field {
    size_t offset, size;
    uint32_t most;    // For one of 4 bytes. 0 stands for no limit.
    const char *name; // For the message about `most`, if the field has a setter of its own.
    aclError (*check)(uint32_t value); // Optional.
} sa_numbered_field;

#define SA_NUMBERED_FIELD(kind, field, ...)                          \
    {                                                                \
        offsetof(kind, field), sizeof((kind *)0)->field, __VA_ARGS__ \
    }

typedef struct sa_field_table {
    const sa_object_type *type;
    const sa_numbered_field *fields;
    size_t count;
} sa_field_table;

// Setting needs exactly the field's `length`, and getting at least that.
aclError sa_field_set_by_number(const sa_field_table *table, void *channelDesc, int paramType,
                                size_t length, const void *param);
aclError sa_field_get_by_number(const sa_field_table *table, const void *channelDesc, int paramType,
                                size_t length, size_t *paramRetSize, void *param);

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and names.
#define SA_DEFINE_CREATE(function, Handle, kind)                          \
    Handle *function(void)                                                \
    {                                                                     \
        SA_ENTER_OR(NULL);                                                \
        return sa_handle_open(sa_object_new(&kind##_type, sizeof(kind))); \
    }

#define SA_DEFINE_DESTROY(function, Handle, handle, kind)             \
    aclError function(Handle *handle)                                 \
    {                                                                 \
        SA_ENTER();                                                   \
        bool closed = sa_handle_close(handle, &kind##_type, #handle); \
        return closed ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;        \
    }

#define SA_DEFINE_SETTER(function, Handle, handle, kind, Value, field)                 \
    aclError function(Handle *handle, Value value)                                     \
    {                                                                                  \
        _Static_assert(sizeof(Value) == sizeof((kind *)0)->field, "the field's type"); \
        SA_ENTER();                                                                    \
        return SA_FIELD_WRITE(kind, handle, field, value);                             \
    }

#define SA_DEFINE_FLAG_SETTER(function, Handle, handle, kind, field) \
    aclError function(Handle *handle, uint8_t value)                 \
    {                                                                \
        SA_ENTER();                                                  \
        value = value != 0;                                          \
        return SA_FIELD_WRITE(kind, handle, field, value);           \
    }

#define SA_DEFINE_PARAM_CALLS(prefix, table)                                                     \
    aclError prefix##SetChannelDescParam(prefix##ChannelDesc *channelDesc,                       \
                                         prefix##ChannelDescParamType paramType, size_t length,  \
                                         const void *param)                                      \
    {                                                                                            \
        SA_ENTER();                                                                              \
        return sa_field_set_by_number(&table, channelDesc, (int)paramType, length, param);       \
    }                                                                                            \
    aclError prefix##GetChannelDescParam(const prefix##ChannelDesc *channelDesc,                 \
                                         prefix##ChannelDescParamType paramType, size_t length,  \
                                         size_t *paramRetSize, void *param)                      \
    {                                                                                            \
        SA_ENTER();                                                                              \
        return sa_field_get_by_number(&table, channelDesc, (int)paramType, length, paramRetSize, \
                                      param);                                                    \
    }

#define SA_DEFINE_GETTER(function, Handle, handle, kind, Value, field, otherwise)      \
    Value function(const Handle *handle)                                               \
    {                                                                                  \
        _Static_assert(sizeof(Value) == sizeof((kind *)0)->field, "the field's type"); \
        SA_ENTER_OR(otherwise);                                                        \
        Value value = otherwise;                                                       \
        SA_FIELD_READ(kind, handle, #handle, field, &value);                           \
        return value;                                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)
