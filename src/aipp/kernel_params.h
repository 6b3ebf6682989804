// What AIPP's settings ask of the image kernels.
#pragma once

#include "aipp/settings.h"
#include "kernels/image/image.h"

// The layout in which the kernels read the source. Chroma that reaches no channel is left out.
sa_pixel_layout sa_aipp_source_layout(const sa_aipp_common *common, const sa_aipp_tensor *tensor);

// The kernel parameters for one image, whose pixels arrive in `layout`.
void sa_aipp_kernel_params(const sa_aipp_common *common, const sa_aipp_image *image,
                           const sa_aipp_tensor *tensor, sa_pixel_layout layout,
                           sa_image_params *out_params);
