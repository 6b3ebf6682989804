// The JSON file that aclInit takes.
#pragma once

#include <stdbool.h>

#include "acl/acl_base.h"

typedef struct sa_init_config {
    bool has_default_device;
    int32_t default_device;
    bool asks_for_dump_or_profile;
} sa_init_config;

// Both fail with a message: ACL_ERROR_INVALID_FILE for a file that cannot be read, and
// ACL_ERROR_PARSE_FILE for its content.
aclError sa_init_config_parse(const void *bytes, size_t size, sa_init_config *out_config);
aclError sa_init_config_read(const char *path, sa_init_config *out_config);
