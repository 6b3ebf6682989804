#include "nn/validate.h"

#include <stdio.h>
#include <string.h>

#include "base/settings.h"
#include "tensor/promotion.h"

// Words joined as in "A, B or C".
typedef struct choices {
    char text[256];
} choices;

// Lists name(i) for each bit i of `set`.
static choices list_choices(uint64_t set, const char *(*name)(int bit))
{
    choices list = {""};
    while (set) {
        int bit = __builtin_ctzll(set);
        set &= set - 1;
        size_t used = strlen(list.text);
        const char *joint = used == 0 ? "" : set ? ", " : " or ";
        snprintf(list.text + used, sizeof list.text - used, "%s%s", joint, name(bit));
    }
    return list;
}

static const char *type_name(int type)
{
    return sa_dtype_name((aclDataType)type);
}

static const char *family_name(int bit)
{
    static const char *const names[] = {"950", "A3", "A2", "310B", "310P", "310", "910"};
    return names[bit];
}

aclnnStatus sa_validate_chip(unsigned families, const char *feature)
{
    const sa_settings *settings = sa_settings_get();
    if (settings->family & families)
        return ACLNN_SUCCESS;
    return SA_NN_INVALID(
        "SOFTACL_SOC is %s, which does not have %s; that needs a chip of family %s",
        settings->soc_name, feature, list_choices(families, family_name).text);
}

static aclnnStatus check_chip_has_type(const sa_view *view)
{
    unsigned families = sa_dtype_in(view->type, SA_FLOAT8_TYPES)           ? SA_FAMILY_950
                        : view->type == ACL_BF16 || view->type == ACL_INT4 ? SA_FULL_CHIPS
                                                                           : 0;
    if (families == 0 || sa_settings_get()->family & families)
        return ACLNN_SUCCESS;
    char feature[64];
    snprintf(feature, sizeof feature, "%s, the type of %s", sa_dtype_name(view->type), view->name);
    return sa_validate_chip(families, feature);
}

aclnnStatus sa_validate_type(const sa_view *view, uint64_t types, const char *when)
{
    if (!view->name)
        return ACLNN_SUCCESS;
    if (!sa_dtype_in(view->type, types))
        return SA_NN_INVALID("%s has type %s (%d); it must be %s%s%s", view->name,
                             sa_dtype_name(view->type), view->type,
                             list_choices(types, type_name).text, *when ? " " : "", when);
    return check_chip_has_type(view);
}

aclnnStatus sa_validate_scalar_type(const char *name, aclDataType type, uint64_t types)
{
    if (!sa_dtype_in(type, types))
        return SA_NN_INVALID("%s has type %s (%d); it must be %s", name, sa_dtype_name(type), type,
                             list_choices(types, type_name).text);
    return ACLNN_SUCCESS;
}

aclnnStatus sa_validate_output_type(const char *attribute, int64_t type, uint64_t types,
                                    const sa_view *output)
{
    if (!sa_dtype_in(type, types))
        return SA_NN_INVALID("%s is %" PRId64 "; it must be the aclDataType %s", attribute, type,
                             list_choices(types, type_name).text);
    if (output->type != type)
        return SA_NN_INVALID("%s has type %s (%d); it must be %s, as %s says", output->name,
                             sa_dtype_name(output->type), output->type, type_name((int)type),
                             attribute);
    return check_chip_has_type(output);
}

// PyTorch's adapter labels plain tensors with these by their rank.
static bool is_plain(aclFormat format)
{
    return format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NHWC ||
           format == ACL_FORMAT_HWCN || format == ACL_FORMAT_NDHWC || format == ACL_FORMAT_NCDHW ||
           format == ACL_FORMAT_NC || format == ACL_FORMAT_NCL;
}

aclnnStatus sa_validate_rank(const sa_view *view, size_t least, size_t most)
{
    if (!view->name)
        return ACLNN_SUCCESS;
    if (view->rank != least && least == most)
        return SA_NN_INVALID("%s has rank %zu; it must be %zu", view->name, view->rank, least);
    if (view->rank < least || view->rank > most)
        return SA_NN_INVALID("%s has rank %zu; it must be from %zu to %zu", view->name, view->rank,
                             least, most);
    return ACLNN_SUCCESS;
}

aclnnStatus sa_validate_format(const sa_view *view)
{
    if (view->name && !is_plain(view->format))
        return SA_NN_INVALID(
            "%s has format %d; it must be ND, or one that counts as ND: NCHW, NHWC, "
            "HWCN, NDHWC, NCDHW, NC or NCL",
            view->name, view->format);
    return ACLNN_SUCCESS;
}

aclnnStatus sa_validate_same_rank(const sa_view *view, const sa_view *model)
{
    if (view->rank != model->rank)
        return SA_NN_INVALID("%s has rank %zu; it must match %s's rank %zu", view->name, view->rank,
                             model->name, model->rank);
    return ACLNN_SUCCESS;
}

aclnnStatus sa_validate_like(const sa_view *view, const sa_view *model)
{
    if (!view->name)
        return ACLNN_SUCCESS;
    if (view->type != model->type)
        return SA_NN_INVALID("%s has type %s (%d); it must match %s's type %s", view->name,
                             sa_dtype_name(view->type), view->type, model->name,
                             sa_dtype_name(model->type));
    return sa_validate_shape(view, model, false);
}

static aclnnStatus check_nibbles(const sa_view *view)
{
    if (sa_view_last_dim(view) % 2 != 0)
        return SA_NN_INVALID("%s is INT4 with shape %s; its last dimension must be even",
                             view->name, sa_view_shape(view).text);
    if (view->offset % 2 != 0)
        return SA_NN_INVALID("%s is INT4 with offset %zu; it must be even", view->name,
                             view->offset);
    int64_t expected = 1;
    for (size_t i = view->rank; view->count > 0 && i-- > 0; expected *= view->dims[i])
        if (view->dims[i] > 1 && view->strides[i] != expected)
            return SA_NN_INVALID("%s is INT4 with shape %s and strides %s; it must be contiguous",
                                 view->name, sa_view_shape(view).text,
                                 sa_format_dims(view->strides, view->rank).text);
    return ACLNN_SUCCESS;
}

aclnnStatus sa_validate_shape(const sa_view *view, const sa_view *plain, bool packed)
{
    SA_TRY(sa_validate_same_rank(view, plain));
    if (packed || view->type == ACL_INT4)
        SA_TRY(sa_validate_rank(view, 1, SA_MAX_VIEW_RANK));
    for (size_t i = 0; i < view->rank; i++) {
        int64_t values = packed && i + 1 == view->rank ? 8 : 1;
        if (plain->dims[i] % values != 0 || plain->dims[i] / values != view->dims[i])
            return SA_NN_INVALID("%s has shape %s; it must match %s's shape %s%s", view->name,
                                 sa_view_shape(view).text, plain->name, sa_view_shape(plain).text,
                                 packed ? ", with 8 values of the last dimension in each INT32"
                                        : "");
    }
    return view->type == ACL_INT4 ? check_nibbles(view) : ACLNN_SUCCESS;
}

aclnnStatus sa_validate_writable(const sa_view *view)
{
    for (size_t i = 0; view->count > 0 && i < view->rank; i++)
        if (view->strides[i] == 0 && view->dims[i] > 1)
            return SA_NN_INVALID("%s has stride 0 in dimension %zu, of length %" PRId64
                                 "; an output must not repeat its elements",
                                 view->name, i, view->dims[i]);
    return ACLNN_SUCCESS;
}

aclnnStatus sa_validate_axis(int64_t axis, const sa_view *view, size_t *out_axis)
{
    int64_t rank = (int64_t)view->rank;
    if (axis < -rank || axis >= rank)
        return SA_NN_INVALID("axis is %" PRId64 "; %s has rank %zu, so it must be from %" PRId64
                             " to %" PRId64,
                             axis, view->name, view->rank, -rank, rank - 1);
    *out_axis = (size_t)(axis < 0 ? axis + rank : axis);
    return ACLNN_SUCCESS;
}

aclnnStatus sa_validate_output_shape(sa_view *output, size_t rank, const int64_t *dims)
{
    if (output->name && !sa_view_adopt_shape(output, rank, dims))
        return SA_NN_INVALID("%s has shape %s; it must be %s", output->name,
                             sa_view_shape(output).text, sa_format_dims(dims, rank).text);
    return ACLNN_SUCCESS;
}

aclnnStatus sa_validate_result_type(const sa_view *output, aclDataType result)
{
    char when[48] = "";
    if (!sa_dtype_in(output->type, sa_types_that_hold(result)))
        snprintf(when, sizeof when, "since the result is %s", sa_dtype_name(result));
    return sa_validate_type(output, sa_types_that_hold(result), when);
}
