// Convolution, as a matrix product for each image and group: the filters are the rows of x, and the
// input's patches take the place of the weights.
#include <math.h>

#include "base/arith.h"
#include "nn/drivers/gemm.h"
#include "nn/drivers/strided.h"
#include "nn/ops/params.h"
#include "nn/ops/window.h"

enum {
    IMAGE,
    WEIGHT,
    BIAS,
    STRIDE,
    PADDING,
    DILATION,
    TRANSPOSED,
    OUTPUT_PADDING,
    GROUPS,
    RESULT,
    MATH_TYPE
};
enum { SIDES = 3 }; // Fewer spatial dimensions get leading ones of length 1.

typedef struct convolution {
    sa_gemm gemm;
    sa_view image, weight, result; // Of rank 2 + SIDES.
    const sa_view *bias;
    sa_window windows[SIDES];
    bool transposed;
    size_t groups, channels, taps; // The input channels of a group, and the elements of a kernel.
} convolution;

// The offset of spatial element `index`, in row-major order.
static size_t spatial_offset(const sa_view *view, size_t index)
{
    size_t offset = 0;
    for (size_t i = 2 + SIDES; i-- > 2; index /= (size_t)view->dims[i])
        offset += index % (size_t)view->dims[i] * (size_t)view->strides[i];
    return offset;
}

static uint8_t *channel_at(const convolution *self, const sa_view *view, size_t first,
                           size_t second)
{
    return sa_op_data(self->gemm.run, view) +
           sa_dtype_bytes(view->type,
                          first * (size_t)view->strides[0] + second * (size_t)view->strides[1]);
}

// Filters and patches both run through the channels first, and then through the taps.
static const float *fetch_filter(const sa_gemm *gemm, size_t batch, size_t row, float *buffer)
{
    const convolution *self = (const convolution *)gemm;
    const sa_view *weight = &self->weight;
    const size_t group = batch % self->groups;
    const uint8_t *first = self->transposed ? channel_at(self, weight, group * self->channels, row)
                                            : channel_at(self, weight, group * gemm->rows + row, 0);
    for (size_t tap = 0; tap < self->taps; tap++)
        sa_load_floats(buffer + tap * self->channels, weight->type,
                       first + sa_dtype_bytes(weight->type, spatial_offset(weight, tap)),
                       (size_t)weight->strides[!self->transposed], self->channels);
    return buffer;
}

// Returns false if the tap of that output element meets no element of the input.
static bool find_input(const convolution *self, const int64_t position[SIDES], size_t tap,
                       size_t *out_offset)
{
    *out_offset = 0;
    for (size_t side = SIDES; side-- > 0; tap /= (size_t)self->windows[side].size) {
        const sa_window *window = &self->windows[side];
        const int64_t k = (int64_t)(tap % (size_t)window->size),
                      spread = position[side] + window->before - k * window->dilation;
        const int64_t at = !self->transposed ? sa_window_position(window, position[side], k)
                           : spread % window->stride == 0 ? spread / window->stride
                                                          : -1;
        if (at < 0 || at >= window->input)
            return false;
        *out_offset += (size_t)at * (size_t)self->image.strides[2 + side];
    }
    return true;
}

static sa_weights fetch_patches(const sa_gemm *gemm, size_t batch, size_t first, size_t count,
                                uint8_t *buffer)
{
    const convolution *self = (const convolution *)gemm;
    const sa_view *image = &self->image;
    const size_t size = sa_dtype_size(image->type);
    const uint8_t *channels =
        channel_at(self, image, batch / self->groups, batch % self->groups * self->channels);
    const uint8_t zero[sizeof(float)] = {0};
    uint8_t *to = buffer;
    for (size_t column = first; column < first + count; column++) {
        int64_t position[SIDES];
        for (size_t side = SIDES, rest = column; side-- > 0;
             rest /= (size_t)self->result.dims[2 + side])
            position[side] = (int64_t)(rest % (size_t)self->result.dims[2 + side]);
        for (size_t tap = 0, offset; tap < self->taps; tap++, to += self->channels * size) {
            const bool inside = find_input(self, position, tap, &offset);
            sa_copy_items(to, size, inside ? channels + offset * size : zero,
                          inside ? (size_t)image->strides[1] * size : 0, self->channels, size);
        }
    }
    return (sa_weights){image->type, buffer, gemm->length * size, count};
}

static void store_channel(const sa_gemm *gemm, size_t batch, size_t row, size_t first, size_t count,
                          float *values)
{
    const convolution *self = (const convolution *)gemm;
    const sa_view *result = &self->result;
    const size_t channel = batch % self->groups * gemm->rows + row,
                 width = (size_t)sa_view_last_dim(result);
    if (self->bias->name) {
        const sa_view element = sa_view_select(self->bias, 0, (int64_t)channel);
        float bias;
        sa_load_floats(&bias, element.type, sa_op_data(gemm->run, &element), 1, 1);
        for (size_t i = 0; i < count; i++)
            values[i] = isnan(values[i] + bias) ? NAN : values[i] + bias;
    }
    uint8_t *plane = channel_at(self, result, batch / self->groups, channel);
    for (size_t done = 0, part; done < count; done += part) {
        part = sa_min(count - done, width - (first + done) % width);
        sa_store_floats(result->type,
                        plane + sa_dtype_bytes(result->type, spatial_offset(result, first + done)),
                        (size_t)result->strides[1 + SIDES], values + done, part);
    }
}

static aclError run_convolution(const sa_op_run *run)
{
    convolution self = *(const convolution *)run->plan->state;
    self.gemm.run = run;
    sa_gemm_run(&self.gemm);
    return ACL_SUCCESS;
}

static aclnnStatus transposed_length(const sa_window *window, int64_t extra, const sa_view *image,
                                     int64_t *out_length)
{
    if (extra >= window->stride && extra >= window->dilation)
        return SA_NN_INVALID("outputPadding has %" PRId64 "; it must be below the stride, %" PRId64
                             ", or the dilation, %" PRId64,
                             extra, window->stride, window->dilation);
    const bool in_range = window->input >= 1 && window->input <= SA_WINDOW_MOST &&
                          window->size >= 1 && window->size <= SA_WINDOW_MOST;
    *out_length = in_range ? sa_window_position(window, window->input - 1, window->size - 1) -
                                 window->after + extra + 1
                           : 0;
    if (*out_length < 1)
        return SA_NN_INVALID(
            "input has shape %s; its side of %" PRId64 " and the kernel's of %" PRId64
            " must be from 1 to %d, and the padding must leave some output",
            sa_view_shape(image).text, window->input, window->size, SA_WINDOW_MOST);
    return ACLNN_SUCCESS;
}

// Gives the result its spatial dimensions.
static aclnnStatus plan_windows(sa_plan *plan, int64_t *dims)
{
    convolution *self = plan->state;
    const sa_value *args = plan->args;
    const sa_view *image = args[IMAGE].view;
    const size_t sides = image->rank - 2;
    const uint64_t lengths = SA_LENGTH(1) | SA_LENGTH(sides);
    SA_TRY(sa_validate_array(plan, STRIDE, lengths, 1, SA_WINDOW_MOST));
    SA_TRY(sa_validate_array(plan, PADDING, lengths | SA_LENGTH(2 * sides), 0, SA_WINDOW_MOST));
    SA_TRY(sa_validate_array(plan, DILATION, lengths, 1, SA_WINDOW_MOST));
    if (self->transposed)
        SA_TRY(sa_validate_array(plan, OUTPUT_PADDING, lengths | SA_LENGTH(0), 0, SA_WINDOW_MOST));
    const sa_array *padding = &args[PADDING].array;
    const bool in_pairs = padding->count == 2 * sides;
    for (size_t i = 0; i < SIDES; i++)
        self->windows[i] = (sa_window){1, 1, 1, 1};
    for (size_t i = 0; i < sides; i++) {
        sa_window *window = &self->windows[SIDES - sides + i];
        *window = (sa_window){image->dims[2 + i],
                              args[WEIGHT].view->dims[2 + i],
                              sa_window_value(&args[STRIDE].array, i, 1),
                              sa_window_value(&args[DILATION].array, i, 1),
                              sa_window_value(padding, in_pairs ? 2 * i : i, 0),
                              sa_window_value(padding, in_pairs ? 2 * i + 1 : i, 0)};
        SA_TRY(self->transposed
                   ? transposed_length(window, sa_window_value(&args[OUTPUT_PADDING].array, i, 0),
                                       image, &dims[i])
                   : sa_window_count(window, image, false, &dims[i]));
    }
    return ACLNN_SUCCESS;
}

// Gives the result's channels.
static aclnnStatus check_channels(const sa_plan *plan, int64_t *out_channels)
{
    const sa_view *image = plan->args[IMAGE].view, *weight = plan->args[WEIGHT].view;
    const int64_t groups = plan->args[GROUPS].integer, channels = image->dims[1];
    const bool transposed = plan->args[TRANSPOSED].integer;
    if (groups < 1 || channels % groups != 0 || weight->dims[0] % groups != 0)
        return SA_NN_INVALID("groups is %" PRId64
                             "; it must be positive, and divide input's %" PRId64
                             " channels and weight's first dimension, %" PRId64,
                             groups, channels, weight->dims[0]);
    if (weight->dims[!transposed] != (transposed ? channels : channels / groups))
        return SA_NN_INVALID("weight has shape %s; dimension %d must be %" PRId64
                             ", since input has shape %s and groups is %" PRId64,
                             sa_view_shape(weight).text, !transposed,
                             transposed ? channels : channels / groups, sa_view_shape(image).text,
                             groups);
    *out_channels = transposed
                        ? sa_dim_of(sa_mul_saturating((size_t)weight->dims[1], (size_t)groups))
                        : weight->dims[0];
    return ACLNN_SUCCESS;
}

static sa_view with_three_sides(sa_view view)
{
    while (view.rank < 2 + SIDES)
        view = sa_view_unsqueeze(&view, 2);
    return view;
}

static aclnnStatus prepare_convolution(sa_plan *plan)
{
    convolution *self = plan->state;
    sa_view *image = plan->args[IMAGE].view, *weight = plan->args[WEIGHT].view,
            *result = plan->args[RESULT].view;
    int64_t dims[2 + SIDES] = {image->dims[0]};
    self->transposed = plan->args[TRANSPOSED].integer;
    for (size_t i = 0; i < plan->view_count; i++)
        SA_TRY(sa_validate_channels_first(&plan->views[i]));
    SA_TRY(sa_validate_math_type(plan, MATH_TYPE));
    SA_TRY(sa_validate_same_rank(weight, image));
    SA_TRY(check_channels(plan, &dims[1]));
    SA_TRY(plan_windows(plan, dims + 2));
    SA_TRY(sa_validate_output_shape(plan->args[BIAS].view, 1, &dims[1]));
    SA_TRY(sa_validate_output_shape(result, image->rank, dims));
    self->image = with_three_sides(*image);
    self->weight = with_three_sides(*weight);
    self->result = with_three_sides(*result);
    self->bias = plan->args[BIAS].view;
    self->groups = (size_t)plan->args[GROUPS].integer;
    self->channels = (size_t)image->dims[1] / self->groups;
    self->taps = sa_view_count(weight, 2, weight->rank);
    const size_t length = sa_mul_saturating(self->channels, self->taps);
    self->gemm = (sa_gemm){
        .batches = sa_mul_saturating((size_t)dims[0], self->groups),
        .rows = (size_t)dims[1] / self->groups,
        .columns = sa_view_count(result, 2, result->rank),
        .length = length,
        .panel_bytes = sa_mul_saturating(length, SA_GEMM_PANEL * sa_dtype_size(image->type)),
        .row = fetch_filter,
        .weights = fetch_patches,
        .store = store_channel};
    sa_gemm_plan(plan, &self->gemm);
    return ACLNN_SUCCESS;
}

static const sa_driver convolution_driver = {sizeof(convolution), run_convolution};
static const sa_op convolve = {
    SA_PARAMS(INPUT("input", FLOATS, RANKS(3, 5)), INPUT("weight", FLOATS),
              INPUT("bias", FLOATS, .optional = true), ARRAY("stride"), ARRAY("padding"),
              ARRAY("dilation"), ATTRIBUTE("transposed"),
              {"outputPadding", SA_ARRAY, .optional = true}, ATTRIBUTE("groups"),
              OUTPUT("output", FLOATS), ATTRIBUTE("cubeMathType")),
    &convolution_driver, prepare_convolution};

aclnnStatus aclnnConvolutionGetWorkspaceSize(const aclTensor *input, const aclTensor *weight,
                                             const aclTensor *bias, const aclIntArray *stride,
                                             const aclIntArray *padding,
                                             const aclIntArray *dilation, bool transposed,
                                             const aclIntArray *outputPadding, const int64_t groups,
                                             aclTensor *output, int8_t cubeMathType,
                                             uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&convolve, {input}, {weight}, {bias}, {stride}, {padding}, {dilation},
                      {.integer = transposed}, {outputPadding}, {.integer = groups}, {output},
                      {.integer = cubeMathType});
}

aclnnStatus aclnnConvolution(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream)
{
    return SA_LAUNCH(&convolve);
}
