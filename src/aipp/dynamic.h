// Dynamic AIPP: from an aclmdlAIPP to a parameter block, and from a block to settings.
// Every failure leaves a message.
#pragma once

#include "aipp/settings.h"

// ACL_ERROR_FEATURE_UNSUPPORTED if SOFTACL_SOC names a chip without dynamic AIPP.
aclError sa_aipp_check_chip(void);

// Copies the object's settings; free them with sa_aipp_settings_free. Returns
// ACL_ERROR_INVALID_PARAM for a handle that is not live, or ACL_ERROR_GE_MEMORY_ALLOCATION.
SA_TOOL_API aclError sa_aipp_params_get(const aclmdlAIPP *params, sa_aipp_settings *out_settings);

// Holds the settings against each other, against the config's `max_src_image_size`, and against
// the model's (largest) `batch`. Gives the size that all the images have after AIPP, which the
// caller compares with what its model takes. Fails with ACL_ERROR_INVALID_PARAM.
SA_TOOL_API aclError sa_aipp_check_dynamic(const sa_aipp_settings *settings, size_t batch,
                                           size_t max_src_image_size, sa_aipp_xy *out_size);

// The bytes of a block for `count` images, or 0 on overflow.
size_t sa_aipp_block_size(size_t count);

// Writes sa_aipp_block_size(settings->count) bytes, for settings that have been checked.
void sa_aipp_block_write(const sa_aipp_settings *settings, void *block);

// Reads the first `count` images of an untrusted block of `size` bytes, and makes every check of
// the setters and of sa_aipp_check_dynamic. Fails with ACL_ERROR_GE_PARAM_INVALID or
// ACL_ERROR_GE_MEMORY_ALLOCATION. After success, free with sa_aipp_settings_free.
aclError sa_aipp_block_read(const void *block, size_t size, size_t count, size_t max_src_image_size,
                            sa_aipp_settings *out_settings, sa_aipp_xy *out_size);
