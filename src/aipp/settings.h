// What static and dynamic AIPP both fill in, and the pipeline reads.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "acl/acl_aipp.h"
#include "base/attributes.h"

enum { SA_AIPP_CHANNELS = 4, SA_AIPP_MAX_BATCH = 65536 };

typedef struct sa_aipp_xy {
    int32_t w, h;
} sa_aipp_xy;

// The settings that a whole batch shares.
typedef struct sa_aipp_common {
    int32_t format; // An aclAippInputFormat, or 0 while unset.
    sa_aipp_xy source;
    bool rbuv_swap, ax_swap, csc;
    int32_t matrix[3][3], input_bias[3], output_bias[3];
    float padding_value, cpadding_value; // Always 0 in dynamic mode.
} sa_aipp_common;

// The settings of one image. The numbers of a stage that is switched off mean nothing.
typedef struct sa_aipp_image {
    bool crop, resize, padding;
    sa_aipp_xy crop_start, crop_size, resize_input, resize_output;
    int32_t top, bottom, left, right;
    int32_t mean[SA_AIPP_CHANNELS];
    float min[SA_AIPP_CHANNELS], var_reci[SA_AIPP_CHANNELS]; // Not yet rounded to FLOAT16.
    // For the command and Python: the border has these values, and not `padding_value`.
    bool own_border;
    float border[SA_AIPP_CHANNELS];
} sa_aipp_image;

// Static settings are a plain value, with no `images`. Dynamic ones need sa_aipp_settings_free.
typedef struct sa_aipp_settings {
    sa_aipp_common common;
    sa_aipp_image every;   // Applies to every image if `images` is NULL.
    sa_aipp_image *images; // One for each of `count` images.
    size_t count;
} sa_aipp_settings;

// Where the channels, the height and the width are among a tensor's four dims.
typedef struct sa_image_axes {
    size_t c, h, w;
} sa_image_axes;

static inline sa_image_axes sa_axes_for(bool channels_last)
{
    return channels_last ? (sa_image_axes){3, 1, 2} : (sa_image_axes){1, 2, 3};
}

// A dense tensor. Its height and width are the output size of the settings.
typedef struct sa_aipp_tensor {
    void *data;       // Aligned to its element; 64 bytes is fastest.
    aclDataType type; // ACL_UINT8, ACL_INT8, ACL_FLOAT16 or ACL_FLOAT.
    size_t batch;
    size_t channels;    // From 1 to 4.
    bool channels_last; // NHWC, and not NCHW.
} sa_aipp_tensor;

static inline const sa_aipp_image *sa_aipp_image_at(const sa_aipp_settings *settings, size_t index)
{
    return settings->images ? &settings->images[index] : &settings->every;
}

// Makes fresh settings for `count` images, or returns false, with a message, for lack of memory.
bool sa_aipp_settings_init(sa_aipp_settings *settings, size_t count);
SA_TOOL_API void sa_aipp_settings_free(sa_aipp_settings *settings);

// The size of an image after the crop, after the resize too, and after the padding too.
SA_TOOL_API sa_aipp_xy sa_aipp_cropped_size(const sa_aipp_common *common,
                                            const sa_aipp_image *image);
SA_TOOL_API sa_aipp_xy sa_aipp_resized_size(const sa_aipp_common *common,
                                            const sa_aipp_image *image);
SA_TOOL_API sa_aipp_xy sa_aipp_output_size(const sa_aipp_common *common,
                                           const sa_aipp_image *image);

// The tensor's dims, in its layout.
SA_TOOL_API void sa_aipp_tensor_dims(const sa_aipp_tensor *tensor, sa_aipp_xy size,
                                     int64_t out_dims[4]);

// The bytes of one source image, for settings that have been checked.
SA_TOOL_API size_t sa_aipp_source_bytes(const sa_aipp_common *common);
// H, W and C of one source image: as a picture, and as its bytes lie in memory. They differ for
// YUV420SP only, and are what aclmdlGetInputDims and aclmdlGetInputDimsV2 report after N.
SA_TOOL_API void sa_aipp_source_dims(const sa_aipp_common *common, int64_t out_picture[3],
                                     int64_t out_stored[3]);

// The enumerator without "ACL_", or NULL for a value that is not a format.
SA_TOOL_API const char *sa_aipp_format_name(int32_t format);
bool sa_aipp_format_supported(int32_t format);
