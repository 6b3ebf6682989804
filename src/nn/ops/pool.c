// Operators that work on one image plane at a time: pooling, im2col and upsampling.
#include <math.h>

#include "base/arith.h"
#include "nn/drivers/rows.h"
#include "nn/ops/params.h"
#include "nn/ops/window.h"

enum { IMAGE, KERNEL };
enum { IN_PLANE, OUT_PLANE };

static int64_t side_of(const sa_view *view, size_t axis)
{
    return view->dims[view->rank - 2 + axis];
}

static aclnnStatus plan_planes(sa_plan *plan, size_t rank, const int64_t *dims,
                               sa_row_function *function)
{
    sa_view *self = &plan->views[0], *out = &plan->views[1];
    SA_TRY(sa_validate_channels_first(self));
    SA_TRY(sa_validate_channels_first(out));
    SA_TRY(sa_validate_output_shape(out, rank, dims));
    sa_rows_begin(plan, sa_view_count(self, 0, self->rank - 2), function);
    sa_rows_add_input(plan, self);
    sa_rows_add_output(plan, out);
    plan->in_place = false;
    return ACLNN_SUCCESS;
}

enum { AVERAGE, MAXIMUM };
enum { STRIDES = KERNEL + 1, AVG_PADDINGS, AVG_CEIL_MODE, COUNT_PADDING, DIVISOR, MATH_TYPE };
enum { AUTO_PAD = STRIDES + 1, MAX_PADS, DILATIONS, MAX_CEIL_MODE };

static sa_window pool_window(const sa_plan *plan, size_t axis)
{
    const sa_array *pads =
        &plan->args[plan->op->variant == AVERAGE ? AVG_PADDINGS : MAX_PADS].array;
    const int64_t size = sa_window_value(&plan->args[KERNEL].array, axis, 0);
    return (sa_window){side_of(plan->views, axis),
                       size,
                       sa_window_value(&plan->args[STRIDES].array, axis, size),
                       1,
                       sa_window_value(pads, axis, 0),
                       sa_window_value(pads, pads->count == 4 ? 2 + axis : axis, 0)};
}

// The part of a window that lies in the image, and how many of its elements lie there or in the
// padding.
typedef struct extent {
    int64_t start, end, padded;
} extent;

static extent extent_of(const sa_window *window, int64_t index)
{
    const int64_t start = sa_window_position(window, index, 0),
                  limit = window->input + window->after;
    const int64_t end = start + window->size < limit ? start + window->size : limit;
    return (extent){start > 0 ? start : 0, end < window->input ? end : window->input, end - start};
}

static float pool_one(const sa_plan *plan, const float *plane, int64_t width, extent rows,
                      extent columns)
{
    double sum = 0;
    float most = -INFINITY;
    for (int64_t y = rows.start; y < rows.end; y++) {
        for (int64_t x = columns.start; x < columns.end; x++) {
            const float value = plane[y * width + x];
            sum += value;
            most = value > most || isnan(value) ? value : most;
        }
    }
    if (plan->op->variant == MAXIMUM)
        return most;
    const int64_t divisor = plan->args[DIVISOR].integer ? plan->args[DIVISOR].integer
                            : plan->args[COUNT_PADDING].integer
                                ? rows.padded * columns.padded
                                : (rows.end - rows.start) * (columns.end - columns.start);
    return (float)(sum / (double)divisor);
}

static void pool_plane(const sa_plan *plan, void *const *planes, size_t length)
{
    (void)length;
    const sa_window down = pool_window(plan, 0), across = pool_window(plan, 1);
    float *out = planes[OUT_PLANE];
    for (int64_t y = 0; y < side_of(&plan->views[1], 0); y++) {
        for (int64_t x = 0; x < side_of(&plan->views[1], 1); x++) {
            const float value = pool_one(plan, planes[IN_PLANE], across.input, extent_of(&down, y),
                                         extent_of(&across, x));
            *out++ = isnan(value) ? NAN : value;
        }
    }
}

static aclnnStatus plan_pool(sa_plan *plan, size_t pads_index, uint64_t pad_lengths, bool ceil_mode)
{
    sa_view result = plan->views[0];
    SA_TRY(sa_validate_array(plan, KERNEL, SA_LENGTHS(1, 2), 1, SA_WINDOW_MOST));
    SA_TRY(sa_validate_array(plan, STRIDES, SA_LENGTHS(0, 2), 1, SA_WINDOW_MOST));
    SA_TRY(sa_validate_array(plan, pads_index, pad_lengths, 0, SA_WINDOW_MOST));
    for (size_t axis = 0; axis < 2; axis++) {
        const sa_window window = pool_window(plan, axis);
        if (window.before > window.size / 2 || window.after > window.size / 2)
            return SA_NN_INVALID(
                "%s has %" PRId64 " and %" PRId64 " for a side of the kernel of %" PRId64
                "; each must be at most half of that",
                plan->op->params[pads_index].name, window.before, window.after, window.size);
        SA_TRY(
            sa_window_count(&window, plan->views, ceil_mode, &result.dims[result.rank - 2 + axis]));
    }
    return plan_planes(plan, result.rank, result.dims, pool_plane);
}

static aclnnStatus prepare_avg_pool(sa_plan *plan)
{
    SA_TRY(sa_validate_math_type(plan, MATH_TYPE));
    return plan_pool(plan, AVG_PADDINGS, SA_LENGTHS(0, 2), plan->args[AVG_CEIL_MODE].integer);
}

static const sa_op avg_pool2d = {
    SA_PARAMS(SELF(FLOATS, RANKS(3, 4)), ARRAY("kernelSize"), ARRAY("strides"), ARRAY("paddings"),
              ATTRIBUTE("ceilMode"), ATTRIBUTE("countIncludePad"), ATTRIBUTE("divisorOverride"),
              ATTRIBUTE("cubeMathType"), OUTPUT("out", FLOATS)),
    &sa_rows_driver, prepare_avg_pool, AVERAGE};

aclnnStatus aclnnAvgPool2dGetWorkspaceSize(const aclTensor *self, const aclIntArray *kernelSize,
                                           const aclIntArray *strides, const aclIntArray *paddings,
                                           bool ceilMode, bool countIncludePad,
                                           int64_t divisorOverride, int8_t cubeMathType,
                                           aclTensor *out, uint64_t *workspaceSize,
                                           aclOpExecutor **executor)
{
    return SA_PREPARE(&avg_pool2d, {self}, {kernelSize}, {strides}, {paddings},
                      {.integer = ceilMode}, {.integer = countIncludePad},
                      {.integer = divisorOverride}, {.integer = cubeMathType}, {out});
}

aclnnStatus aclnnAvgPool2d(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                           aclrtStream stream)
{
    return SA_LAUNCH(&avg_pool2d);
}

static aclnnStatus prepare_max_pool(sa_plan *plan)
{
    const uint64_t lengths = SA_LENGTHS(0, 2) | SA_LENGTH(4);
    SA_TRY(sa_validate_integer(plan, AUTO_PAD, 0, 0));
    SA_TRY(sa_validate_array(plan, DILATIONS, lengths, 1, 1));
    return plan_pool(plan, MAX_PADS, lengths, plan->args[MAX_CEIL_MODE].integer);
}

static const sa_op max_pool = {SA_PARAMS(SELF(FLOATS, RANKS(3, 4)), ARRAY("kernelShape"),
                                         ARRAY("strides"), ATTRIBUTE("autoPad"), ARRAY("pads"),
                                         ARRAY("dilations"), ATTRIBUTE("ceilMode"),
                                         OUTPUT("out", FLOATS)),
                               &sa_rows_driver, prepare_max_pool, MAXIMUM};

aclnnStatus aclnnMaxPoolGetWorkspaceSize(const aclTensor *self, const aclIntArray *kernelShape,
                                         const aclIntArray *strides, const int64_t autoPad,
                                         const aclIntArray *pads, const aclIntArray *dilations,
                                         const int64_t ceilMode, aclTensor *out,
                                         uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&max_pool, {self}, {kernelShape}, {strides}, {.integer = autoPad}, {pads},
                      {dilations}, {.integer = ceilMode}, {out});
}

aclnnStatus aclnnMaxPool(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                         aclrtStream stream)
{
    return SA_LAUNCH(&max_pool);
}

enum { UNFOLD_DILATION = KERNEL + 1, UNFOLD_PADDING, UNFOLD_STRIDE };

static sa_window unfold_window(const sa_plan *plan, size_t axis)
{
    const sa_value *args = plan->args;
    const int64_t padding = sa_window_value(&args[UNFOLD_PADDING].array, axis, 0);
    return (sa_window){side_of(plan->views, axis),
                       sa_window_value(&args[KERNEL].array, axis, 0),
                       sa_window_value(&args[UNFOLD_STRIDE].array, axis, 1),
                       sa_window_value(&args[UNFOLD_DILATION].array, axis, 1),
                       padding,
                       padding};
}

static void unfold_plane(const sa_plan *plan, void *const *planes, size_t length)
{
    (void)length;
    const sa_window down = unfold_window(plan, 0), across = unfold_window(plan, 1);
    const float *in = planes[IN_PLANE];
    float *out = planes[OUT_PLANE];
    int64_t height = 0, width = 0;
    sa_window_count(&down, plan->views, false, &height);
    sa_window_count(&across, plan->views, false, &width);
    for (int64_t tap = 0; tap < down.size * across.size; tap++) {
        for (int64_t i = 0; i < height; i++) {
            const int64_t y = sa_window_position(&down, i, tap / across.size);
            for (int64_t j = 0, x = sa_window_position(&across, 0, tap % across.size); j < width;
                 j++, x += across.stride)
                *out++ = y >= 0 && y < down.input && x >= 0 && x < across.input
                             ? in[y * across.input + x]
                             : 0;
        }
    }
}

static aclnnStatus prepare_im2col(sa_plan *plan)
{
    const sa_view *self = plan->views;
    for (size_t i = KERNEL; i <= UNFOLD_STRIDE; i++)
        SA_TRY(sa_validate_array(plan, i, SA_LENGTHS(1, 2), i != UNFOLD_PADDING, SA_WINDOW_MOST));
    size_t rows = (size_t)self->dims[self->rank - 3], columns = 1;
    for (size_t axis = 0; axis < 2; axis++) {
        const sa_window window = unfold_window(plan, axis);
        int64_t count;
        SA_TRY(sa_window_count(&window, self, false, &count));
        rows = sa_mul_saturating(rows, (size_t)window.size);
        columns = sa_mul_saturating(columns, (size_t)count);
    }
    const int64_t dims[] = {self->rank == 4 ? self->dims[0] : 1, sa_dim_of(rows),
                            sa_dim_of(columns)};
    return plan_planes(plan, 3, dims, unfold_plane);
}

static const sa_op im2col = {SA_PARAMS(SELF(FLOATS, RANKS(3, 4)), ARRAY("kernelSize"),
                                       ARRAY("dilation"), ARRAY("padding"), ARRAY("stride"),
                                       OUTPUT("out", FLOATS)),
                             &sa_rows_driver, prepare_im2col};

aclnnStatus aclnnIm2colGetWorkspaceSize(const aclTensor *self, const aclIntArray *kernelSize,
                                        const aclIntArray *dilation, const aclIntArray *padding,
                                        const aclIntArray *stride, const aclTensor *out,
                                        uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&im2col, {self}, {kernelSize}, {dilation}, {padding}, {stride}, {out});
}

aclnnStatus aclnnIm2col(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                        aclrtStream stream)
{
    return SA_LAUNCH(&im2col);
}

static int64_t nearest(int64_t index, int64_t from, int64_t to)
{
    const int64_t source = (int64_t)((float)index * ((float)from / (float)to));
    return source < from ? source : from - 1;
}

static void upsample_plane(const sa_plan *plan, void *const *planes, size_t length)
{
    (void)length;
    const sa_view *from = &plan->views[0], *to = &plan->views[1];
    float *out = planes[OUT_PLANE];
    for (int64_t y = 0; y < side_of(to, 0); y++) {
        const float *row = (const float *)planes[IN_PLANE] +
                           nearest(y, side_of(from, 0), side_of(to, 0)) * side_of(from, 1);
        for (int64_t x = 0; x < side_of(to, 1); x++)
            *out++ = row[nearest(x, side_of(from, 1), side_of(to, 1))];
    }
}

static aclnnStatus prepare_upsample(sa_plan *plan)
{
    sa_view result = plan->views[0];
    SA_TRY(sa_validate_array(plan, 1, SA_LENGTH(2), 1, SA_WINDOW_MOST));
    SA_TRY(sa_validate_same_type(&plan->views[1], &result));
    if (side_of(&result, 0) == 0 || side_of(&result, 1) == 0)
        return SA_NN_INVALID("self has shape %s; its height and width must not be 0",
                             sa_view_shape(&result).text);
    for (size_t axis = 0; axis < 2; axis++)
        result.dims[result.rank - 2 + axis] = plan->args[1].array.values[axis];
    return plan_planes(plan, result.rank, result.dims, upsample_plane);
}

static const sa_op upsample_nearest2d = {
    SA_PARAMS(SELF(FLOATS | SA_TYPE(UINT8), RANKS(3, 4)), ARRAY("outputSize"), OUT),
    &sa_rows_driver, prepare_upsample};

aclnnStatus aclnnUpsampleNearest2dGetWorkspaceSize(const aclTensor *self,
                                                   const aclIntArray *outputSize, aclTensor *out,
                                                   uint64_t *workspaceSize,
                                                   aclOpExecutor **executor)
{
    return SA_PREPARE(&upsample_nearest2d, {self}, {outputSize}, {out});
}

aclnnStatus aclnnUpsampleNearest2d(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream)
{
    return SA_LAUNCH(&upsample_nearest2d);
}
