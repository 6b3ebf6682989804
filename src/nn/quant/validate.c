#include "nn/quant/validate.h"

#include <string.h>

aclnnStatus sa_validate_channels(const sa_quant_plan *plan, const sa_view *view)
{
    const sa_view *scales = plan->scales;
    int64_t channels = view->rank > 0 ? view->dims[plan->channel_axis] : 1;
    if (scales->count != 1 && scales->count != (size_t)channels)
        return SA_NN_INVALID("%s has %zu elements; it must have 1, or %" PRId64
                             " as dimension %zu of %s has",
                             scales->name, scales->count, channels, plan->channel_axis, view->name);
    return ACLNN_SUCCESS;
}

aclnnStatus sa_validate_scatter(const sa_quant_plan *plan)
{
    const sa_view *dst = plan->dst, *src = plan->src;
    const sa_view *indices = plan->indices;
    SA_TRY(sa_validate_rank(indices, 1, 2));
    if (indices->dims[0] != src->dims[0] || (indices->rank == 2 && indices->dims[1] != 2))
        return SA_NN_INVALID("%s has shape %s; it must be [%" PRId64 "] or [%" PRId64
                             ", 2], since %s has shape %s",
                             indices->name, sa_view_shape(indices).text, src->dims[0], src->dims[0],
                             src->name, sa_view_shape(src).text);
    for (size_t i = 0; i < src->rank; i++) {
        bool may_be_shorter = i == 0 || i == plan->scatter_axis;
        if (may_be_shorter ? src->dims[i] > dst->dims[i] : src->dims[i] != dst->dims[i])
            return SA_NN_INVALID("%s has shape %s; its dimension %zu must %s that of %s's shape %s",
                                 src->name, sa_view_shape(src).text, i,
                                 may_be_shorter ? "not exceed" : "equal", dst->name,
                                 sa_view_shape(dst).text);
    }
    return ACLNN_SUCCESS;
}

aclnnStatus sa_validate_round_mode(sa_quant_plan *plan, const char *mode, const char *nearest,
                                   bool directed)
{
    const sa_view *dst = plan->dst;
    bool hif8 = dst->type == ACL_HIFLOAT8;
    directed = directed && !sa_dtype_in(dst->type, SA_FLOAT8_TYPES);
    const char *const words[] = {
        [SA_NEAREST] = hif8 ? "round" : nearest, [SA_HYBRID] = hif8 ? "hybrid" : NULL,
        [SA_FLOOR] = directed ? "floor" : NULL,  [SA_CEIL] = directed ? "ceil" : NULL,
        [SA_TRUNC] = directed ? "trunc" : NULL,
    };
    for (size_t i = 0; i < SA_COUNT(words); i++) {
        if (words[i] && strcmp(mode, words[i]) == 0) {
            plan->params.rounding = (sa_round_mode)i;
            return ACLNN_SUCCESS;
        }
    }
    const char *others = hif8       ? " or \"hybrid\""
                         : directed ? ", \"floor\", \"ceil\" or \"trunc\""
                                    : "";
    return SA_NN_INVALID("roundMode is \"%.64s\"; it must be \"%s\"%s when %s is %s", mode,
                         words[SA_NEAREST], others, dst->name, sa_dtype_name(dst->type));
}
