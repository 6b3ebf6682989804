#include "aipp/config_op.h"

#include "aipp/colour.h"
#include "base/error.h"

static double default_of(int field, const double *values)
{
    const sa_standard *standard = sa_aipp_standard(SA_STANDARD_BT601);
    if (field >= SA_FIELD_VAR_RECI)
        return 1;
    if (sa_aipp_fields[field].stage != SA_FIELD_CSC || values[SA_FIELD_CSC] == 0)
        return 0;
    if (field >= SA_FIELD_OUTPUT_BIAS)
        return standard->bias[(field - SA_FIELD_OUTPUT_BIAS) % 3];
    bool from_yuv = values[SA_FIELD_FORMAT] == ACL_YUV420SP_U8;
    int row = (field - SA_FIELD_MATRIX) / 3, column = (field - SA_FIELD_MATRIX) % 3;
    // From YUV, the default gives BGR.
    return from_yuv ? standard->to_rgb[2 - row][column] : standard->to_yuv[row][column];
}

static aclError check_static_value(const sa_aipp_origin *origin, int field, double value)
{
    if (value == 0) // The default is within every range, or else means "derive this size".
        return ACL_SUCCESS;
    if (sa_aipp_fields[field].stage == SA_FIELD_PADDING) // The setter's limit does not apply.
        return sa_aipp_check_range(origin, field, value, 0, INT32_MAX);
    return sa_aipp_check_field(origin, field, value);
}

static aclError complete_static(const sa_aipp_origin *origin, sa_aipp_op *op, const double *values)
{
    if (values[SA_FIELD_SINGLE_LINE] != 0)
        return sa_aipp_refuse(origin, SA_FIELD_SINGLE_LINE, "is true, which is not supported");
    for (int field = SA_FIELD_FIRST_COMMON; field < SA_FIELD_COUNT; field++) {
        int stage = sa_aipp_fields[field].stage;
        if (stage >= SA_FIELD_FIRST_IMAGE && values[stage] == 0)
            continue;
        double value = op->fields[field].line ? values[field] : default_of(field, values);
        SA_TRY(check_static_value(origin, field, value));
        sa_aipp_field_set(&op->settings, 0, field, value);
    }
    return ACL_SUCCESS;
}

static aclError check_fields(const sa_aipp_op *op, int first, int end)
{
    const sa_aipp_origin origin = {.code = ACL_ERROR_INVALID_PARAM, .op = op};
    for (int field = first; field < end; field++) {
        int stage = sa_aipp_fields[field].stage;
        if (!stage || sa_aipp_field_get(&op->settings, 0, stage) != 0)
            SA_TRY(check_static_value(&origin, field, sa_aipp_field_get(&op->settings, 0, field)));
    }
    return ACL_SUCCESS;
}

aclError sa_aipp_op_check_normalisation(const sa_aipp_op *op)
{
    SA_TRY(check_fields(op, SA_FIELD_MEAN, SA_FIELD_COUNT));
    return check_fields(op, SA_FIELD_PADDING_VALUE, SA_FIELD_FORMAT);
}

aclError sa_aipp_op_check_geometry(const sa_aipp_op *op)
{
    return check_fields(op, SA_FIELD_FORMAT, SA_FIELD_MEAN);
}

aclError sa_aipp_op_complete(sa_aipp_op *op, const double values[SA_FIELD_COUNT])
{
    const sa_aipp_origin origin = {.code = ACL_ERROR_INVALID_PARAM, .op = op};
    op->mode = (int32_t)values[SA_FIELD_MODE];
    op->input_rank = op->input_name ? 0 : (uint32_t)values[SA_FIELD_INPUT_RANK];
    op->first_edge_only = op->fields[SA_FIELD_INPUT_EDGE].line != 0;
    if (!op->fields[SA_FIELD_MODE].line)
        return sa_aipp_refuse(&origin, SA_FIELD_MODE, "is missing; it must be static or dynamic");
    if (!sa_aipp_field_word(SA_FIELD_MODE, op->mode))
        return sa_aipp_refuse(&origin, SA_FIELD_MODE, "is %d; it must be static or dynamic",
                              op->mode);
    if (values[SA_FIELD_INPUT_EDGE] != 0)
        return sa_aipp_refuse(&origin, SA_FIELD_INPUT_EDGE, "is %.0f; only 0 is supported",
                              values[SA_FIELD_INPUT_EDGE]);
    if (op->mode == SA_AIPP_STATIC)
        return complete_static(&origin, op, values);
    op->max_src_image_size = (uint32_t)values[SA_FIELD_MAX_SOURCE];
    if (op->max_src_image_size == 0)
        return sa_aipp_refuse(&origin, SA_FIELD_MAX_SOURCE,
                              "is missing or 0; dynamic AIPP needs the bytes of the largest batch "
                              "of source images");
    return ACL_SUCCESS;
}
