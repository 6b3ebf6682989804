// aclDataBuffer, for the layers above.
#pragma once

#include <stdbool.h>

#include "acl/acl_base.h"

// Both return false if `buffer` is not live, with a message about `argument` unless that is NULL.
bool sa_data_buffer_get(const aclDataBuffer *buffer, const char *argument, void **out_data,
                        size_t *out_size);
bool sa_data_buffer_set(aclDataBuffer *buffer, const char *argument, void *data, size_t size);
