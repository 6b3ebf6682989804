// Selects the loop that is compiled for the parameters' layout, colour conversion and kind of
// output. An ISA's file defines convert_rows, and its entry point calls convert_by_params.
#pragma once

#include "base/inline.h"
#include "kernels/image/image.h"

// The first three are for the usual parameters, and have no branches in their loops.
typedef enum output_kind { OUTPUT_BYTES, OUTPUT_F16, OUTPUT_F32, OUTPUT_ANY } output_kind;

// Constant in each loop.
typedef struct variant {
    sa_pixel_layout layout;
    bool csc;
    output_kind output;
} variant;

SA_INLINE void convert_rows(variant v, const sa_image_params *params, const sa_image_rows *rows);

SA_INLINE bool has_chroma(variant v)
{
    return v.layout == SA_PIXELS_NV12 || v.layout == SA_PIXELS_NV24;
}

// Every matrix from YUV to RGB weighs luma alike in its three rows.
SA_INLINE bool shares_luma(variant v)
{
    return has_chroma(v) && v.csc && v.output != OUTPUT_ANY;
}

// How many channels a loop computes.
SA_INLINE int computed(variant v)
{
    return v.layout == SA_PIXELS_GREY ? 1 : 3;
}

// The usual parameters write all channels, are `plain` if they write floats, and satisfy
// shares_luma.
SA_INLINE output_kind output_of(variant v, const sa_image_params *params)
{
    const sa_image_channel *k = params->channel;
    if ((int)params->channels != computed(v))
        return OUTPUT_ANY;
    for (int c = 1; c < 3 && has_chroma(v) && v.csc; c++) {
        if (k[c].matrix[0] != k[0].matrix[0] || k[c].output_bias != k[0].output_bias)
            return OUTPUT_ANY;
    }
    if (sa_dtype_bytes(params->element, 1) == 1)
        return OUTPUT_BYTES;
    return !params->plain ? OUTPUT_ANY : params->element == ACL_FLOAT16 ? OUTPUT_F16 : OUTPUT_F32;
}

SA_INLINE void convert_by_output(sa_pixel_layout layout, bool csc, const sa_image_params *params,
                                 const sa_image_rows *rows)
{
    output_kind output = output_of((variant){layout, csc, OUTPUT_ANY}, params);
    if (output == OUTPUT_F32)
        convert_rows((variant){layout, csc, OUTPUT_F32}, params, rows);
    else if (output == OUTPUT_F16)
        convert_rows((variant){layout, csc, OUTPUT_F16}, params, rows);
    else if (output == OUTPUT_BYTES)
        convert_rows((variant){layout, csc, OUTPUT_BYTES}, params, rows);
    else
        convert_rows((variant){layout, csc, OUTPUT_ANY}, params, rows);
}

SA_INLINE void convert_by_csc(sa_pixel_layout layout, const sa_image_params *params,
                              const sa_image_rows *rows)
{
    if (params->csc)
        convert_by_output(layout, true, params, rows);
    else
        convert_by_output(layout, false, params, rows);
}

SA_INLINE void convert_by_params(const sa_image_params *params, const sa_image_rows *rows)
{
    if (params->layout == SA_PIXELS_GREY)
        convert_by_output(SA_PIXELS_GREY, false, params, rows);
    else if (params->layout == SA_PIXELS_NV12)
        convert_by_csc(SA_PIXELS_NV12, params, rows);
    else if (params->layout == SA_PIXELS_NV24)
        convert_by_csc(SA_PIXELS_NV24, params, rows);
    else if (params->layout == SA_PIXELS_TRIPLE)
        convert_by_csc(SA_PIXELS_TRIPLE, params, rows);
    else
        convert_by_csc(SA_PIXELS_QUAD, params, rows);
}

// For the kernels that resize, whose tables make the packed layouts alike.
SA_INLINE void resize_by_params(const sa_image_params *params, const sa_image_rows *rows)
{
    if (params->layout == SA_PIXELS_NV12)
        convert_by_output(SA_PIXELS_NV12, true, params, rows);
    else
        convert_by_output(SA_PIXELS_QUAD, true, params, rows);
}

SA_INLINE bool writes(variant v, unsigned channels, int channel)
{
    return channel < computed(v) && (v.output != OUTPUT_ANY || channel < (int)channels);
}

SA_INLINE size_t output_size(variant v, aclDataType element)
{
    if (v.output == OUTPUT_ANY)
        return sa_dtype_bytes(element, 1);
    return v.output == OUTPUT_F32 ? 4 : v.output == OUTPUT_F16 ? 2 : 1;
}

SA_INLINE void prefetch_output(const uint8_t *out)
{
    __builtin_prefetch((const void *)((uintptr_t)out + 1024), 1);
}

// Two 16-bit numbers in a 32-bit lane.
SA_INLINE int32_t word_pair(int low, int high)
{
    return (int32_t)((uint32_t)(uint16_t)high << 16 | (uint16_t)low);
}

// A float whose second byte is a pixel value p, and whose other bytes are these, is 32768 + p.
#define FLOAT_BIAS_BITS 0x47000000
#define FLOAT_BIAS 32768.0F

// The offset that turns a pixel's float (32768 + p) into the number that is scaled. Unless the
// parameters are `plain`, `min` is still to be subtracted.
SA_INLINE float carrier_offset(variant v, const sa_image_channel *channel)
{
    return FLOAT_BIAS + (float)channel->mean + (v.output == OUTPUT_ANY ? 0 : channel->min);
}

// For `plain` parameters, with x = difference * scale, a float holds x * 8191 only to 11
// significant bits of x. So x * 8192 - (x * 8191) is x rounded as FLOAT16 rounds it, ties to even
// included. Both factors times the scale are exact.
#define ROUND_COARSE (-8191.0F)
#define ROUND_EXACT 8192.0F
