// Turns 8-bit images into a tensor, in one pass.
#pragma once

#include "aipp/settings.h"

// Images whose rows have no gaps within them. The chroma rows of NV12 follow its luma rows.
typedef struct sa_aipp_images {
    const uint8_t *data;
    size_t row_stride, image_stride; // In bytes.
} sa_aipp_images;

// Reads batch * sa_aipp_source_bytes() bytes of `source`, at any alignment, and writes every
// element of `tensor`. The settings have been checked. Large work uses the thread pool. The only
// failure is ACL_ERROR_GE_MEMORY_ALLOCATION, with a message and nothing written.
SA_TOOL_API aclError sa_aipp_run(const sa_aipp_settings *settings, const void *source,
                                 const sa_aipp_tensor *tensor);

// The same, for images that need not be packed. It reads nothing between their rows.
SA_TOOL_API aclError sa_aipp_run_strided(const sa_aipp_settings *settings, sa_aipp_images source,
                                         const sa_aipp_tensor *tensor);

// sa_aipp_run for a tensor that still holds a result of these settings. Its border and its missing
// channels are right already, and in a letterbox they are a third or more of it.
aclError sa_aipp_run_again(const sa_aipp_settings *settings, const void *source,
                           const sa_aipp_tensor *tensor);
