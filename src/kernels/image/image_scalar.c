// The scalar image kernels, which define the results.
#include "kernels/image/image.h"

#include <math.h>
#include <string.h>

#include "kernels/image/interleave.h"
#include "kernels/image/resize_plan.h"
#include "tensor/half.h"

#define LARGEST_HALF 65504.0F

static int32_t clamp(int32_t value, int32_t low, int32_t high)
{
    return value < low ? low : value > high ? high : value;
}

static uint32_t float_element(aclDataType element, float value)
{
    uint16_t half = sa_f32_to_f16(value > LARGEST_HALF    ? LARGEST_HALF
                                  : value < -LARGEST_HALF ? -LARGEST_HALF
                                                          : value);
    return element == ACL_FLOAT16 ? half : sa_f32_to_bits(sa_f16_to_f32(half));
}

uint32_t sa_element_pattern(aclDataType element, float value)
{
    if (element == ACL_UINT8 || element == ACL_INT8)
        return (uint8_t)(int32_t)value * 0x01010101U;
    return float_element(element, value) * (element == ACL_FLOAT16 ? 0x00010001U : 1);
}

static uint32_t normalise(aclDataType element, const sa_image_channel *channel, int32_t value)
{
    if (element == ACL_UINT8)
        return (uint32_t)value;
    if (element == ACL_INT8)
        return (uint8_t)clamp(value - channel->mean, INT8_MIN, INT8_MAX);
    return float_element(element, ((float)(value - channel->mean) - channel->min) * channel->scale);
}

static bool is_plain(const sa_image_channel *channel)
{
    // In 32nds, the differences have at most 13 bits. The scale has the other 11.
    double offset = channel->mean + (double)channel->min, scale = channel->scale;
    double largest = fmax(offset, 255 - offset), fraction = offset - floor(offset);
    double smallest = fraction == 0 ? 1 : fmin(fraction, 1 - fraction); // But for 0.
    return fraction * 32 == floor(fraction * 32) && largest <= 256 && smallest * scale >= 0x1p-14 &&
           largest * scale <= LARGEST_HALF;
}

void sa_image_params_finish(sa_image_params *params)
{
    params->plain = true;
    for (unsigned k = 0; k < params->channels; k++)
        params->plain &= is_plain(&params->channel[k]);
}

static void unpack(const sa_image_params *params, const uint8_t *pixels, const uint8_t *chroma,
                   size_t x, int32_t out[3])
{
    if (chroma) {
        const uint8_t *pair = chroma + (params->layout == SA_PIXELS_NV12 ? x / 2 : x) * 2;
        out[0] = pixels[x];
        out[1] = pair[params->order[1] - 1];
        out[2] = pair[params->order[2] - 1];
    } else if (params->layout == SA_PIXELS_GREY) {
        out[0] = out[1] = out[2] = pixels[x];
    } else {
        for (int c = 0; c < 3; c++)
            out[c] = pixels[x * sa_pixel_size(params->layout) + params->order[c]];
    }
}

static int32_t convert_colour(const sa_image_params *params, unsigned k, const int32_t source[3])
{
    int32_t sum = 0;
    for (int c = 0; c < 3; c++)
        sum += params->channel[k].matrix[c] * (source[c] - params->input_bias[c]);
    return clamp((sum >> 8) + params->channel[k].output_bias, 0, UINT8_MAX);
}

// The channels of one source pixel, before they are normalised.
static void read_pixel(const sa_image_params *params, const sa_image_rows *rows, size_t x, size_t y,
                       int32_t out[3])
{
    int32_t source[3];
    unpack(params, rows->pixels + y * rows->stride, sa_chroma_row(rows, params->layout, y), x,
           source);
    for (unsigned k = 0; k < 3; k++)
        out[k] = params->csc ? convert_colour(params, k, source) : source[k];
}

static void blend_pixel(const sa_image_params *params, const sa_image_rows *rows, size_t x,
                        size_t y, int32_t out[3])
{
    const sa_tap across = rows->resize->columns[x], down = rows->resize->rows[y];
    uint32_t sums[3] = {32768, 32768, 32768};
    for (int corner = 0; corner < 4; corner++) {
        bool right = corner & 1, lower = corner & 2;
        uint32_t weight = (right ? across.weight : 256 - across.weight) *
                          (lower ? down.weight : 256 - down.weight);
        read_pixel(params, rows, right ? across.second : across.first,
                   lower ? down.second : down.first, out);
        for (int k = 0; k < 3; k++)
            sums[k] += (uint32_t)out[k] * weight;
    }
    for (int k = 0; k < 3; k++)
        out[k] = (int32_t)(sums[k] >> 16);
}

static void store(uint8_t *out, uint32_t bits, size_t size)
{
    if (size == 4)
        memcpy(out, &bits, 4);
    else if (size == 2)
        memcpy(out, &(uint16_t){(uint16_t)bits}, 2);
    else
        *out = (uint8_t)bits;
}

void sa_image_convert_scalar(const sa_image_params *params, const sa_image_rows *rows)
{
    const sa_image_params r = *params; // Copies, which the stores cannot alias.
    const sa_image_rows work = *rows;
    const size_t size = sa_dtype_bytes(r.element, 1);
    uint32_t tables[3][256] = {{0}};
    for (unsigned k = 0; k < r.channels; k++) {
        for (int32_t value = 0; value < 256; value++)
            tables[k][value] = normalise(r.element, &r.channel[k], value);
    }
    for (size_t row = 0; row < work.rows; row++) {
        uint8_t *out = work.out + row * work.out_stride;
        for (size_t x = 0; x < work.width; x++, out += size) {
            int32_t levels[3];
            if (work.resize)
                blend_pixel(&r, &work, x, work.first_row + row, levels);
            else
                read_pixel(&r, &work, x, work.first_row + row, levels);
            for (unsigned k = 0; k < r.channels && k < 3; k++)
                store(out + k * work.plane_stride, tables[k][levels[k]], size);
        }
    }
}

void sa_image_fill_scalar(uint8_t *out, size_t size, uint32_t pattern)
{
    const uint32_t run[4] = {pattern, pattern, pattern, pattern};
    size_t done = 0;
    for (; done + sizeof run <= size; done += sizeof run)
        memcpy(out + done, run, sizeof run);
    memcpy(out + done, run, size - done);
}

const sa_image_kernels sa_image_scalar = {sa_image_convert_scalar, sa_image_convert_scalar,
                                          sa_image_fill_scalar, interleave_planes, NULL};
