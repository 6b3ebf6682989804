// AIPP's result as a picture that people can look at.
#pragma once

#include "aipp/pipeline.h"

// A tensor of one channel is shown as grey. Otherwise channels 0, 1 and 2 are R, G and B.
static inline size_t sa_aipp_preview_channels(const sa_aipp_tensor *tensor)
{
    return tensor->channels == 1 ? 1 : 3;
}

// Undoes the normalisation of one image of the batch, and writes its interleaved 8-bit pixels.
// Padding becomes the pixel value that its constant stands for.
void sa_aipp_preview(const sa_aipp_settings *settings, const sa_aipp_tensor *tensor, size_t image,
                     uint8_t *out_pixels);
