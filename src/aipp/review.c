#include "aipp/review.h"

#include <math.h>
#include <stdlib.h>

#include "aipp/fields.h"
#include "base/arith.h"

enum { MOST_PADDING = 32, WIDEST_PADDED = 1080 };

static bool is_set(const sa_aipp_settings *settings, size_t image, int field)
{
    return sa_aipp_field_get(settings, image, field) != (field >= SA_FIELD_VAR_RECI);
}

static bool sets_any(const sa_aipp_settings *settings, size_t image, int first, int end)
{
    while (first < end && !is_set(settings, image, first))
        first++;
    return first < end;
}

static const char *name_of(int field)
{
    return sa_aipp_fields[field].name;
}

static bool review_numbering(const sa_aipp_settings *settings, size_t image, sa_buffer *remarks)
{
    for (int field = SA_FIELD_MEAN; field < SA_FIELD_COUNT; field += SA_AIPP_CHANNELS) {
        // Callers of the setters often pass 0 as the factor of the channel that they lack.
        if (!is_set(settings, image, field) && is_set(settings, image, field + 3) &&
            sa_aipp_field_get(settings, image, field + 3) != 0) {
            sa_buffer_printf(
                remarks,
                "%s is set, which changes nothing, and %s is not; the channels count from 0\n",
                name_of(field + 3), name_of(field));
            return true;
        }
    }
    return false;
}

static bool review_factors(const sa_aipp_image *image, size_t channels, sa_buffer *remarks)
{
    const float *factors = image->var_reci;
    const size_t before = remarks->size;
    for (size_t c = 0; c < channels && remarks->size == before; c++) {
        const char *name = name_of(SA_FIELD_VAR_RECI + (int)c);
        if (fabsf(factors[c]) <= 0x1p-25F)
            sa_buffer_printf(remarks,
                             "%s is %g, so that channel is always 0; an integer division such as 1 "
                             "/ 255 does that\n",
                             name, factors[c]);
        else if (fabsf(factors[c]) > 2)
            sa_buffer_printf(remarks,
                             "%s is %g, which multiplies levels of 0 to 255; give the reciprocal "
                             "of the standard deviation, in levels\n",
                             name, factors[c]);
        else if (factors[c] == 1 && channels == 3 && fabsf(factors[(c + 1) % 3]) < 0.1F)
            sa_buffer_printf(
                remarks, "%s is left at 1, while another channel is scaled; set all three\n", name);
    }
    return remarks->size > before;
}

static bool review_integers(const sa_aipp_settings *settings, size_t image, aclDataType type,
                            sa_buffer *remarks)
{
    for (int field = type == ACL_INT8 ? SA_FIELD_MIN : SA_FIELD_MEAN; field < SA_FIELD_COUNT;
         field += SA_AIPP_CHANNELS) {
        if (sets_any(settings, image, field, field + 3)) {
            sa_buffer_printf(remarks, "%s and its like have no effect on a model that takes %s\n",
                             name_of(field), type == ACL_INT8 ? "INT8" : "UINT8");
            return true;
        }
    }
    return false;
}

static void review_normalisation(const sa_aipp_settings *settings, const sa_aipp_tensor *tensor,
                                 sa_buffer *remarks)
{
    const size_t channels =
        sa_min(tensor->channels, settings->common.format == ACL_YUV400_U8 ? 1 : 3);
    const bool is_float = tensor->type == ACL_FLOAT || tensor->type == ACL_FLOAT16;
    const bool first_is_set = sets_any(settings, 0, SA_FIELD_MEAN, SA_FIELD_COUNT);
    for (size_t i = 0; i < (settings->images ? tensor->batch : 1); i++) {
        if (sets_any(settings, i, SA_FIELD_MEAN, SA_FIELD_COUNT) != first_is_set) {
            sa_buffer_printf(remarks,
                             "image %zu is normalised, and image %zu is not; the setters work on "
                             "one batchIndex at a time\n",
                             first_is_set ? 0 : i, first_is_set ? i : 0);
            return;
        }
        if (review_numbering(settings, i, remarks) ||
            (is_float ? review_factors(sa_aipp_image_at(settings, i), channels, remarks)
                      : review_integers(settings, i, tensor->type, remarks)))
            return;
    }
}

// From YUV, every colour takes the luma whole, and green takes away both chroma components.
static bool converts_from_yuv(const int32_t m[3][3])
{
    return m[0][0] > 0 && m[1][0] == m[0][0] && m[2][0] == m[0][0] && m[1][1] < 0 && m[1][2] < 0;
}

// To YUV, grey has no chroma.
static bool converts_to_yuv(const int32_t m[3][3])
{
    return m[0][0] > 0 && m[0][1] > 0 && m[0][2] > 0 && m[1][1] < 0 && m[2][1] < 0 &&
           abs(m[1][0] + m[1][1] + m[1][2]) <= 2 && abs(m[2][0] + m[2][1] + m[2][2]) <= 2;
}

static const char *conversion_slip(const sa_aipp_common *common)
{
    const bool is_yuv = common->format == ACL_YUV420SP_U8;
    const int32_t *used = is_yuv ? common->input_bias : common->output_bias;
    bool is_zero = true;
    for (size_t i = 0; i < 9; i++)
        is_zero &= common->matrix[i / 3][i % 3] == 0;
    if (is_zero)
        return "the colour matrix is all zeros, so every picture gives the same tensor";
    if (!is_yuv && converts_from_yuv(common->matrix))
        return "the colour matrix converts from YUV, and the source is RGB; switch the conversion "
               "off";
    if (is_yuv && converts_to_yuv(common->matrix))
        return "the colour matrix converts from RGB, and the source is YUV; give the inverse "
               "matrix";
    if (used[1] != 0 || used[2] != 0)
        return NULL;
    if (is_yuv && converts_from_yuv(common->matrix))
        return "the input biases of U and V are 0, not 128; a YUV source uses only the input "
               "biases, which the setter takes last";
    if (converts_to_yuv(common->matrix))
        return "the output biases of U and V are 0, not 128; an RGB source uses only the output "
               "biases, which the setter takes first";
    return NULL;
}

void sa_aipp_review(const sa_aipp_settings *settings, const sa_aipp_tensor *tensor,
                    sa_buffer *remarks)
{
    const sa_aipp_common *common = &settings->common;
    const char *slip = common->csc ? conversion_slip(common) : NULL;
    if (slip)
        sa_buffer_printf(remarks, "%s\n", slip);
    if (common->ax_swap && common->format != ACL_XRGB8888_U8)
        sa_buffer_printf(
            remarks,
            "ax_swap_switch has no effect on %s; rbuv_swap_switch exchanges R and B, or U and V\n",
            sa_aipp_format_name(common->format));
    if (common->rbuv_swap && common->format == ACL_YUV400_U8)
        sa_buffer_printf(remarks, "rbuv_swap_switch has no effect on YUV400_U8\n");
    review_normalisation(settings, tensor, remarks);
}

void sa_aipp_review_op(const sa_aipp_op *op, sa_buffer *remarks)
{
    int given = 0, filled_in = 0;
    for (int field = SA_FIELD_OUTPUT_BIAS;
         op->mode == SA_AIPP_STATIC && field-- > SA_FIELD_MATRIX;) {
        if (op->fields[field].line)
            given = field;
        else if (sa_aipp_field_get(&op->settings, 0, field) != 0)
            filled_in = field;
    }
    if (given && !op->fields[SA_FIELD_CSC].line)
        sa_buffer_printf(remarks,
                         "line %u: the colour matrix has no effect without csc_switch: true\n",
                         op->fields[given].line);
    else if (given && filled_in && op->settings.common.csc)
        sa_buffer_printf(remarks,
                         "line %u: the colour matrix is only partly given, so %s takes the default "
                         "matrix's %.0f; give all nine entries\n",
                         op->fields[given].line, name_of(filled_in),
                         sa_aipp_field_get(&op->settings, 0, filled_in));
}

void sa_aipp_review_for_chips(const sa_aipp_settings *settings, sa_buffer *remarks)
{
    const sa_aipp_image *image = &settings->every;
    const size_t most =
        sa_max(sa_max(image->top, image->bottom), sa_max(image->left, image->right));
    const int32_t width = sa_aipp_output_size(&settings->common, image).w;
    if (image->resize)
        sa_buffer_printf(remarks, "AIPP resizes, which softacl does and current Ascend chips "
                                  "refuse; resize with VPC first\n");
    if (image->padding && most > MOST_PADDING)
        sa_buffer_printf(remarks,
                         "AIPP pads a side by %zu, and a chip pads by at most %d; paste onto a "
                         "filled picture with VPC first\n",
                         most, MOST_PADDING);
    if (image->padding && width > WIDEST_PADDED)
        sa_buffer_printf(remarks,
                         "AIPP pads to a width of %d, and a chip pads to at most %d; paste onto a "
                         "filled picture with VPC first\n",
                         width, WIDEST_PADDED);
}
