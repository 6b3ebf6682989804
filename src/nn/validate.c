#include "nn/validate.h"

#include <stdio.h>
#include <string.h>

#include "base/settings.h"
#include "tensor/promotion.h"

// Words joined as in "A, B or C".
typedef struct choices {
    char text[384];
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

aclnnStatus sa_validate_format(const sa_view *view, bool takes_nz)
{
    if (takes_nz && view->format == ACL_FORMAT_FRACTAL_NZ)
        return view->storage_rank == 1
                   ? ACLNN_SUCCESS
                   : SA_NN_INVALID("%s has format FRACTAL_NZ and a storage shape of rank %zu, so "
                                   "its data may be tiled; it must be ND, or come from "
                                   "aclnnTransMatmulWeight with a storage shape of rank 1",
                                   view->name, view->storage_rank);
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

aclnnStatus sa_validate_same_type(const sa_view *view, const sa_view *model)
{
    if (view->name && view->type != model->type)
        return SA_NN_INVALID("%s has type %s (%d); it must match %s's type %s", view->name,
                             sa_dtype_name(view->type), view->type, model->name,
                             sa_dtype_name(model->type));
    return ACLNN_SUCCESS;
}

aclnnStatus sa_validate_like(const sa_view *view, const sa_view *model)
{
    SA_TRY(sa_validate_same_type(view, model));
    return view->name ? sa_validate_shape(view, model, false) : ACLNN_SUCCESS;
}

aclnnStatus sa_validate_broadcasts(const sa_view *view, const sa_view *model)
{
    bool fits = view->rank <= model->rank;
    for (size_t i = 0; fits && i < view->rank; i++)
        fits = view->dims[i] == 1 || view->dims[i] == model->dims[model->rank - view->rank + i];
    return fits ? ACLNN_SUCCESS
                : SA_NN_INVALID("%s has shape %s; it must broadcast to %s's shape %s", view->name,
                                sa_view_shape(view).text, model->name, sa_view_shape(model).text);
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

aclnnStatus sa_validate_axis(const char *name, int64_t axis, const sa_view *view, size_t *out_axis)
{
    int64_t rank = (int64_t)view->rank;
    if (axis < -rank || axis >= rank)
        return SA_NN_INVALID("%s is %" PRId64 "; %s has rank %zu, so it must be from %" PRId64
                             " to %" PRId64,
                             name, axis, view->name, view->rank, -rank, rank - 1);
    *out_axis = (size_t)(axis < 0 ? axis + rank : axis);
    return ACLNN_SUCCESS;
}

aclnnStatus sa_validate_dim(const sa_plan *plan, size_t index, sa_view *view, size_t *out_axis)
{
    if (view->rank == 0)
        *view = sa_view_unsqueeze(view, 0);
    return sa_validate_axis(plan->op->params[index].name, plan->args[index].integer, view,
                            out_axis);
}

static aclnnStatus check_range(const char *name, int64_t value, int64_t least, int64_t most)
{
    if (value >= least && value <= most)
        return ACLNN_SUCCESS;
    if (least == most)
        return SA_NN_INVALID("%s is %" PRId64 "; it must be %" PRId64, name, value, least);
    if (most == INT64_MAX)
        return SA_NN_INVALID("%s is %" PRId64 "; it must be at least %" PRId64, name, value, least);
    return SA_NN_INVALID("%s is %" PRId64 "; it must be from %" PRId64 " to %" PRId64, name, value,
                         least, most);
}

aclnnStatus sa_validate_integer(const sa_plan *plan, size_t index, int64_t least, int64_t most)
{
    return check_range(plan->op->params[index].name, plan->args[index].integer, least, most);
}

static const char *number_name(int number)
{
    static const char *const names[] = {"0", "1",  "2",  "3",  "4",  "5",  "6",  "7", "8",
                                        "9", "10", "11", "12", "13", "14", "15", "16"};
    return names[number];
}

aclnnStatus sa_validate_array(const sa_plan *plan, size_t index, uint64_t lengths, int64_t least,
                              int64_t most)
{
    const sa_array *array = &plan->args[index].array;
    const char *name = plan->op->params[index].name;
    if (lengths != SA_ANY_LENGTH && (array->count > 63 || !(lengths & SA_LENGTH(array->count))))
        return SA_NN_INVALID("%s has %zu values; it must have %s", name, array->count,
                             list_choices(lengths, number_name).text);
    for (size_t i = 0; i < array->count; i++) {
        if (array->values[i] >= least && array->values[i] <= most)
            continue;
        char element[64];
        snprintf(element, sizeof element, "%s[%zu]", name, i);
        return check_range(element, array->values[i], least, most);
    }
    return ACLNN_SUCCESS;
}

aclnnStatus sa_validate_math_type(const sa_plan *plan, size_t index)
{
    return sa_validate_integer(plan, index, -1, 3);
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

aclnnStatus sa_validate_axes(const sa_plan *plan, size_t index, const sa_view *view,
                             size_t out_axes[SA_MAX_VIEW_RANK])
{
    const sa_array *array = &plan->args[index].array;
    const int64_t rank = (int64_t)view->rank;
    SA_TRY(sa_validate_array(plan, index, SA_LENGTHS(0, view->rank), -rank, rank - 1));
    unsigned seen = 0;
    for (size_t i = 0; i < array->count; i++) {
        out_axes[i] = (size_t)(array->values[i] < 0 ? array->values[i] + rank : array->values[i]);
        if (seen >> out_axes[i] & 1)
            return SA_NN_INVALID("%s is %s; it must not name dimension %zu twice",
                                 plan->op->params[index].name,
                                 sa_format_dims(array->values, array->count).text, out_axes[i]);
        seen |= 1U << out_axes[i];
    }
    return ACLNN_SUCCESS;
}

aclnnStatus sa_validate_converts(const sa_view *from, const sa_view *to)
{
    if (sa_dtype_in(from->type, SA_NUMBER_TYPES) && sa_dtype_in(to->type, SA_NUMBER_TYPES))
        return ACLNN_SUCCESS;
    return sa_validate_same_type(from, to);
}

aclnnStatus sa_validate_channels_first(const sa_view *view)
{
    if (view->name && (view->format == ACL_FORMAT_NHWC || view->format == ACL_FORMAT_NDHWC ||
                       view->format == ACL_FORMAT_HWCN))
        return SA_NN_INVALID(
            "%s has format %d, which has its channels last; it must be ND, NCL, NCHW or NCDHW",
            view->name, view->format);
    return ACLNN_SUCCESS;
}

aclnnStatus sa_validate_batches(sa_view *a, sa_view *b)
{
    sa_view *both[] = {a, b};
    size_t rank = 0;
    int64_t dims[SA_MAX_VIEW_RANK];
    for (size_t i = 0; i < 2; i++) {
        sa_view batch = *both[i];
        batch.rank -= 2;
        if (!sa_broadcast_shapes(&rank, dims, &batch))
            return SA_NN_INVALID("%s has shape %s; all but its last two dimensions must broadcast "
                                 "with those of %s's shape %s",
                                 b->name, sa_view_shape(b).text, a->name, sa_view_shape(a).text);
    }
    for (size_t i = 0; i < 2 && rank > 0; i++) {
        memcpy(dims + rank, both[i]->dims + both[i]->rank - 2, 2 * sizeof *dims);
        *both[i] = sa_view_broadcast(both[i], rank + 2, dims);
    }
    return ACLNN_SUCCESS;
}
