// From 8-bit pixels to the planes of a tensor: unpacking, colour conversion and normalisation.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tensor/dtype.h"

typedef enum sa_pixel_layout {
    SA_PIXELS_GREY,   // One byte.
    SA_PIXELS_NV12,   // A plane of bytes, and a plane with a pair of bytes for each 2x2 of them.
    SA_PIXELS_NV24,   // The same, with a pair for each pixel.
    SA_PIXELS_TRIPLE, // Three bytes.
    SA_PIXELS_QUAD,   // Four bytes.
} sa_pixel_layout;

typedef struct sa_image_channel {
    int16_t matrix[3];   // With colour conversion, the channel is, clamped to 0..255,
    int16_t output_bias; // ((matrix . (c - input_bias)) >> 8) + output_bias.
    int16_t mean;
    float min, scale; // FLOAT16 values.
} sa_image_channel;

// What happens to each pixel.
typedef struct sa_image_params {
    sa_pixel_layout layout;
    // The byte of a pixel that is c0, c1 and c2. Packed layouts have three neighbours, rising or
    // falling. In the others the first is 0, and the pair's bytes count as 1 and 2.
    uint8_t order[3];
    bool csc;
    int16_t input_bias[3];
    aclDataType element;
    unsigned channels; // From 1 to 3. A grey source has 1, and no colour conversion.
    sa_image_channel channel[3];
    // Set by sa_image_params_finish if, in every channel and for every pixel value p, both p -
    // (mean + min) and its product with the scale are exact in a float, and the product is +0 or
    // has the size of a normal FLOAT16. Vector kernels then normalise in fewer steps.
    bool plain;
} sa_image_params;

void sa_image_params_finish(sa_image_params *params);

typedef struct sa_image_resize sa_image_resize;

// A rectangle of work. Strides are in bytes.
typedef struct sa_image_rows {
    const uint8_t *pixels, *chroma; // Of row 0, which for NV12 is the upper row of a pair.
    size_t stride, chroma_stride;
    size_t first_row, rows, width;
    uint8_t *out; // Where the first channel of `first_row` goes.
    size_t out_stride, plane_stride;
    bool channels_last; // Only where the kernels' `can_interleave` allows it.
    bool non_temporal;  // The output is too large for the caches, so bypassing them may pay.
    // For the `resize` kernel. `first_row`, `rows` and `width` are then those of the output.
    const sa_image_resize *resize;
} sa_image_rows;

// Reads and writes the rectangle's bytes and no others. For NV12 that includes the whole pair of
// the last pixel.
typedef void sa_image_convert(const sa_image_params *params, const sa_image_rows *rows);

// Repeats the 4 bytes of `pattern`, which hold one element once or more, over `size` bytes.
typedef void sa_image_fill(uint8_t *out, size_t size, uint32_t pattern);

// Turns 2 to 4 planes of `count` elements, `pitch` bytes apart, into pixels. An element has 1, 2 or
// 4 bytes.
typedef void sa_image_interleave(void *out, const void *planes, size_t pitch, size_t count,
                                 size_t channels, size_t size);

typedef struct sa_image_kernels {
    sa_image_convert *convert;
    // Converts colours, resizes and normalises. For NV12 it also reads the luma of the last pair.
    sa_image_convert *resize;
    sa_image_fill *fill;
    sa_image_interleave *interleave;
    // Whether `convert` and `resize` can write three channels last themselves. It may be NULL.
    bool (*can_interleave)(const sa_image_params *params, size_t width,
                           const sa_image_resize *resize);
} sa_image_kernels;

extern const sa_image_kernels sa_image_scalar, sa_image_avx2, sa_image_avx512, sa_image_neon;

// The bytes of a pixel in the first plane.
static inline size_t sa_pixel_size(sa_pixel_layout layout)
{
    return layout == SA_PIXELS_QUAD ? 4 : layout == SA_PIXELS_TRIPLE ? 3 : 1;
}

// The chroma row of row `y`; NULL for layouts with one plane.
static inline const uint8_t *sa_chroma_row(const sa_image_rows *rows, sa_pixel_layout layout,
                                           size_t y)
{
    if (layout != SA_PIXELS_NV12 && layout != SA_PIXELS_NV24)
        return NULL;
    return rows->chroma + (layout == SA_PIXELS_NV12 ? y / 2 : y) * rows->chroma_stride;
}

// The fill pattern for a constant, which is within the element's range.
uint32_t sa_element_pattern(aclDataType element, float value);

// The kernels that one ISA takes over from another, or keeps in a second file.
sa_image_convert sa_image_convert_scalar, sa_image_resize_avx2, sa_image_resize_neon;
sa_image_fill sa_image_fill_scalar;
