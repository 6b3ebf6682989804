#include "aipp/fields.h"

#include <stdio.h>

#include "base/error.h"
#include "base/text.h"

_Static_assert((int)SA_FIELD_COUNT <= (int)SA_AIPP_FIELD_SLOTS, "an op has a place for each field");

#define COMMON(kind, member) SA_KIND_##kind, offsetof(sa_aipp_common, member)
#define IMAGE(kind, member) SA_KIND_##kind, offsetof(sa_aipp_image, member)
#define BLOCK(offset, size) .block_offset = (offset), .block_size = (size)

// clang-format off
#define MATRIX(r, c) {"matrix_r" #r "c" #c, "cscMatrixR" #r "C" #c, COMMON(INT, matrix[r][c]), \
    -32677, 32676, BLOCK(16 + 6 * (r) + 2 * (c), 2), SA_FIELD_CSC, .listed = true}
#define OUTPUT_BIAS(k) {"output_bias_" #k, "cscOutputBiasR" #k, COMMON(INT, output_bias[k]), \
    0, 255, BLOCK(40 + (k), 1), SA_FIELD_CSC, .listed = true}
#define INPUT_BIAS(k) {"input_bias_" #k, "cscInputBiasR" #k, COMMON(INT, input_bias[k]), \
    0, 255, BLOCK(43 + (k), 1), SA_FIELD_CSC, .listed = true}
#define SIZE(name, argument, member, low, high, offset, stage) \
    {name, argument, IMAGE(INT, member), low, high, BLOCK(offset, 4), SA_FIELD_##stage}
#define MEAN(k) {"mean_chn_" #k, "dtcPixelMeanChn" #k, IMAGE(INT, mean[k]), \
    0, 255, BLOCK(56 + 2 * (k), 2)}
#define MINIMUM(k) {"min_chn_" #k, "dtcPixelMinChn" #k, IMAGE(FLOAT, min[k]), \
    0, 255, BLOCK(64 + 2 * (k), 2)}
#define VAR_RECI(k) {"var_reci_chn_" #k, "dtcPixelVarReciChn" #k, IMAGE(FLOAT, var_reci[k]), \
    -65504, 65504, BLOCK(72 + 2 * (k), 2), .listed = true}

const sa_aipp_field sa_aipp_fields[SA_FIELD_COUNT] = {
    [SA_FIELD_MODE] = {.name = "aipp_mode", .kind = SA_KIND_ENUM},
    {.name = "related_input_rank", .kind = SA_KIND_UINT},
    {.name = "related_input_name", .kind = SA_KIND_STRING},
    {.name = "input_edge_idx", .kind = SA_KIND_UINT, .listed = true},
    {.name = "max_src_image_size", .kind = SA_KIND_UINT},
    {.name = "support_rotation", .kind = SA_KIND_BOOL},
    {.name = "single_line_mode", .kind = SA_KIND_BOOL},
    {.name = "raw_rgbir_to_f16_n", .kind = SA_KIND_UINT},

    [SA_FIELD_PADDING_VALUE] =
    {"padding_value", NULL, COMMON(FLOAT, padding_value), .low = -65504, .high = 65504},
    {"cpadding_value", NULL, COMMON(FLOAT, cpadding_value), .low = -65504, .high = 65504},
    {"input_format", "inputFormat", COMMON(ENUM, format), ACL_YUV420SP_U8, ACL_RAW24, BLOCK(0, 1)},
    {"src_image_size_w", "srcImageSizeW", COMMON(INT, source.w), 2, 4096, BLOCK(8, 4)},
    {"src_image_size_h", "srcImageSizeH", COMMON(INT, source.h), 1, 4096, BLOCK(12, 4)},
    {"rbuv_swap_switch", "rbuvSwapSwitch", COMMON(BOOL, rbuv_swap), 0, 1, BLOCK(2, 1)},
    {"ax_swap_switch", "axSwapSwitch", COMMON(BOOL, ax_swap), 0, 1, BLOCK(3, 1)},

    [SA_FIELD_CSC] = {"csc_switch", "cscSwitch", COMMON(BOOL, csc), 0, 1, BLOCK(1, 1)},
    MATRIX(0, 0), MATRIX(0, 1), MATRIX(0, 2),
    MATRIX(1, 0), MATRIX(1, 1), MATRIX(1, 2),
    MATRIX(2, 0), MATRIX(2, 1), MATRIX(2, 2),
    OUTPUT_BIAS(0), OUTPUT_BIAS(1), OUTPUT_BIAS(2),
    INPUT_BIAS(0), INPUT_BIAS(1), INPUT_BIAS(2),

    [SA_FIELD_CROP] = {"crop", "cropSwitch", IMAGE(BOOL, crop), 0, 1, BLOCK(0, 1)},
    SIZE("load_start_pos_w", "cropStartPosW", crop_start.w, 0, 4095, 8, CROP),
    SIZE("load_start_pos_h", "cropStartPosH", crop_start.h, 0, 4095, 12, CROP),
    SIZE("crop_size_w", "cropSizeW", crop_size.w, 1, 4096, 16, CROP),
    SIZE("crop_size_h", "cropSizeH", crop_size.h, 1, 4096, 20, CROP),

    [SA_FIELD_RESIZE] = {"resize", "scfSwitch", IMAGE(BOOL, resize), 0, 1, BLOCK(1, 1)},
    SIZE(NULL, "scfInputSizeW", resize_input.w, 16, 4096, 24, RESIZE),
    SIZE(NULL, "scfInputSizeH", resize_input.h, 16, 4096, 28, RESIZE),
    SIZE("resize_output_w", "scfOutputSizeW", resize_output.w, 16, 1920, 32, RESIZE),
    SIZE("resize_output_h", "scfOutputSizeH", resize_output.h, 16, 4096, 36, RESIZE),

    [SA_FIELD_PADDING] = {"padding", "paddingSwitch", IMAGE(BOOL, padding), 0, 1, BLOCK(2, 1)},
    SIZE("top_padding_size", "paddingSizeTop", top, 0, 32, 40, PADDING),
    SIZE("bottom_padding_size", "paddingSizeBottom", bottom, 0, 32, 44, PADDING),
    SIZE("left_padding_size", "paddingSizeLeft", left, 0, 32, 48, PADDING),
    SIZE("right_padding_size", "paddingSizeRight", right, 0, 32, 52, PADDING),

    [SA_FIELD_MEAN] = MEAN(0), MEAN(1), MEAN(2), MEAN(3),
    MINIMUM(0), MINIMUM(1), MINIMUM(2), MINIMUM(3),
    VAR_RECI(0), VAR_RECI(1), VAR_RECI(2), VAR_RECI(3),
};
// clang-format on

static const void *address_of(const sa_aipp_settings *settings, size_t image, int field)
{
    const char *owner = field < SA_FIELD_FIRST_IMAGE
                            ? (const char *)&settings->common
                            : (const char *)sa_aipp_image_at(settings, image);
    return owner + sa_aipp_fields[field].offset;
}

double sa_aipp_field_get(const sa_aipp_settings *settings, size_t image, int field)
{
    const void *address = address_of(settings, image, field);
    switch (sa_aipp_fields[field].kind) {
    case SA_KIND_BOOL:
        return *(const bool *)address;
    case SA_KIND_FLOAT:
        return *(const float *)address;
    default:
        return *(const int32_t *)address;
    }
}

void sa_aipp_field_set(sa_aipp_settings *settings, size_t image, int field, double value)
{
    void *address = (void *)address_of(settings, image, field);
    switch (sa_aipp_fields[field].kind) {
    case SA_KIND_BOOL:
        *(bool *)address = value != 0;
        break;
    case SA_KIND_FLOAT:
        *(float *)address = (float)value;
        break;
    default:
        *(int32_t *)address = (int32_t)value;
    }
}

const char *sa_aipp_field_word(int field, int32_t value)
{
    if (field == SA_FIELD_FORMAT)
        return sa_aipp_format_name(value);
    return value == SA_AIPP_STATIC ? "static" : value == SA_AIPP_DYNAMIC ? "dynamic" : NULL;
}

const char *sa_aipp_field_name(const sa_aipp_origin *origin, int field)
{
    return origin->op ? sa_aipp_fields[field].name : sa_aipp_fields[field].argument;
}

aclError sa_aipp_refuse(const sa_aipp_origin *origin, int field, const char *format, ...)
{
    char place[64] = "", text[SA_MESSAGE_SIZE];
    SA_FORMAT_ARGUMENTS(text, format);

    if (origin->op) {
        const sa_aipp_op *op = origin->op;
        sa_aipp_place at = op->fields[field].line ? op->fields[field] : op->start;
        if (at.line)
            snprintf(place, sizeof place, "line %u, column %u: ", at.line, at.column);
    } else if (origin->names_image && field >= SA_FIELD_FIRST_IMAGE) {
        snprintf(place, sizeof place, "image %zu: ", origin->image);
    }
    return SA_FAIL(origin->code, "%s%s%s %s", origin->what ? origin->what : "", place,
                   sa_aipp_field_name(origin, field), text);
}

aclError sa_aipp_check_range(const sa_aipp_origin *origin, int field, double value, double low,
                             double high)
{
    if (value >= low && value <= high)
        return ACL_SUCCESS;
    sa_aipp_kind kind = sa_aipp_fields[field].kind;
    if (kind == SA_KIND_BOOL)
        return sa_aipp_refuse(origin, field, "is %.0f; it must be 0 or 1", value);
    return sa_aipp_refuse(origin, field, "is %.*g; it must be from %.0f to %.0f",
                          kind == SA_KIND_FLOAT ? 8 : 19, value, low, high);
}

aclError sa_aipp_check_field(const sa_aipp_origin *origin, int field, double value)
{
    return sa_aipp_check_range(origin, field, value, sa_aipp_fields[field].low,
                               sa_aipp_fields[field].high);
}
