#include "dvpp/vpc_command.h"

#include <stdio.h>

#include "base/error.h"
#include "dvpp/accesses.h"
#include "dvpp/buffers.h"
#include "dvpp/command.h"
#include "dvpp/profile.h"
#include "dvpp/vpc_limits.h"

// An output, and where its pixels come from.
typedef struct step {
    sa_picture output;
    sa_picture input; // Taken only by the first step that reads it.
    const sa_picture *source;
    sa_rect crop, paste; // The second includes the border.
    sa_border border;
} step;

// Step i has the spans 2i, for its input if it takes one, and 2i + 1.
typedef struct vpc_command {
    sa_command command;
    sa_vpc_work work;
    sa_vpc_method method;
    bool pastes, has_borders;
    size_t count;
    step steps[];
} vpc_command;

static void describe_step(const vpc_command *self, const step *it, bool succeeded,
                          sa_access_set *accesses)
{
    sa_dvpp_reads_rect(accesses, it->source, it->crop, it->output.image.layout->colours != SA_GREY);
    if (succeeded)
        sa_dvpp_writes_rect(accesses, &it->output, it->paste);
    if (self->pastes && !it->output.write_back)
        sa_dvpp_shares_canvas(accesses, &it->output);
    else
        sa_dvpp_writes_back(accesses, &it->output, succeeded);
}

static aclError run_steps(const sa_command *command, sa_access_set *accesses)
{
    const vpc_command *self = (const vpc_command *)command;
    aclError status = ACL_SUCCESS;
    for (const step *it = self->steps; it < self->steps + self->count; it++) {
        const sa_image *source = &it->source->image, *target = &it->output.image;
        if (status == ACL_SUCCESS)
            status =
                self->has_borders
                    ? sa_vpc_scale_with_border(source, it->crop, target, &it->border, self->method)
                    : sa_vpc_scale(source, it->crop, target, it->paste, self->method);
        sa_picture_write_back(&it->output, status);
    }
    for (size_t i = 0; accesses && i < self->count; i++)
        describe_step(self, &self->steps[i], status == ACL_SUCCESS, accesses);
    return sa_dvpp_command_status(status);
}

static void release_pictures(sa_command *command)
{
    vpc_command *self = (vpc_command *)command;
    for (size_t i = 0; i < self->count; i++) {
        sa_picture_release(&self->steps[i].input);
        sa_picture_release(&self->steps[i].output);
    }
}

static aclError plan_settings(vpc_command *self, const sa_vpc_request *request)
{
    if (request->work != SA_VPC_SCALE || request->borders)
        sa_vpc_warn_if_absent();
    self->method.matrix = request->matrix;
    uint32_t code = 0;
    if (request->resize)
        SA_TRY(sa_resize_config_get(*request->resize, "resizeConfig", &code));
    sa_vpc_warn_of_interpolation(code);
    if (code == 2 || code == 4)
        self->method.filter = SA_FILTER_NEAREST;
    else if (code == 3 && sa_dvpp_first_generation())
        self->method.filter = SA_FILTER_BILINEAR_FROM_CORNER;
    else
        self->method.filter = SA_FILTER_BILINEAR;
    return ACL_SUCCESS;
}

static aclError plan_input(sa_picture *input, sa_span *span, const sa_vpc_request *request,
                           uint32_t index)
{
    bool batch = request->yields != NULL;
    SA_TRY(sa_picture_take_input(input, request->inputs[index],
                                 batch ? "srcBatchPicDescs" : "inputDesc",
                                 batch ? (int)index : -1));
    SA_TRY(sa_picture_check_shape(input, 1));
    SA_TRY(sa_picture_check_room(input));
    SA_TRY(sa_picture_open(input, span, sa_image_bytes(&input->image), SA_READ));
    sa_vpc_warn_of_input(input);
    return ACL_SUCCESS;
}

// For the two calls that do not scale. The borders of a conversion are 0.
static aclError check_unscaled(const vpc_command *self, const sa_border *border,
                               const sa_image *input, const sa_image *output)
{
    size_t width = (size_t)input->width + border->left + border->right;
    size_t height = (size_t)input->height + border->top + border->bottom;
    if (self->work != SA_VPC_SCALE && (output->width != width || output->height != height))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "outputDesc is %ux%u; it must be %zux%zu, the size of inputDesc%s",
                       output->width, output->height, width, height,
                       self->work == SA_VPC_BORDER ? " with the borders" : "");
    return ACL_SUCCESS;
}

static aclError plan_output(const vpc_command *self, step *it, sa_span *span)
{
    sa_picture *output = &it->output;
    sa_image *image = &output->image;
    const sa_image *source = &it->source->image;
    if (self->work == SA_VPC_CONVERT && (image->width == 0 || image->height == 0)) {
        *image =
            (sa_image){.layout = image->layout, .width = source->width, .height = source->height};
        output->write_back = SA_BACK_SIDES;
    }
    SA_TRY(sa_picture_check_shape(output, 1));
    SA_TRY(check_unscaled(self, &it->border, source, image));
    if (sa_picture_splits_chroma(output))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "%s is %ux%u; its width%s must be even for %s",
                       output->name, image->width, image->height,
                       image->layout->shift_y ? " and height" : "", image->layout->name);
    if (image->width_stride == 0 || image->height_stride == 0)
        output->write_back |= SA_BACK_STRIDES;
    if (image->width_stride == 0)
        image->width_stride = sa_vpc_least_width_stride(image);
    if (image->height_stride == 0)
        image->height_stride = sa_vpc_least_height_stride(image);
    SA_TRY(sa_picture_check_room(output));
    SA_TRY(sa_picture_open(output, span, sa_image_bytes(image), SA_WRITE));
    sa_vpc_warn_of_output(output);
    return ACL_SUCCESS;
}

// `index` is the rectangle's place in a batch, or -1.
static aclError plan_rect(const acldvppRoiConfig *handle, bool is_paste, int index,
                          const sa_picture *picture, sa_rect *out)
{
    char name[32];
    snprintf(name, sizeof name, index < 0 ? "%sArea" : "%sAreas[%d]", is_paste ? "paste" : "crop",
             index);
    sa_roi roi;
    SA_TRY(sa_roi_config_get(handle, name, &roi));
    const sa_image *image = &picture->image;
    if (roi.left > roi.right || roi.top > roi.bottom)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "%s has left %u, right %u, top %u and bottom %u; left must not exceed "
                       "right, nor top bottom. The arguments come in that order",
                       name, roi.left, roi.right, roi.top, roi.bottom);
    if (roi.right >= sa_side_up(image->width, 2) || roi.bottom >= sa_side_up(image->height, 2))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "%s has right %u and bottom %u, which leaves %s (%ux%u). Bounds are "
                       "inclusive, so they must be at most %u and %u",
                       name, roi.right, roi.bottom, picture->name, image->width, image->height,
                       sa_side_up(image->width, 2) - 1, sa_side_up(image->height, 2) - 1);
    sa_vpc_warn_of_roi(name, roi, is_paste);
    *out = (sa_rect){{roi.left, roi.right - roi.left + 1}, {roi.top, roi.bottom - roi.top + 1}};
    return ACL_SUCCESS;
}

static sa_extent whole_side(uint32_t side, bool round_down)
{
    return (sa_extent){0, round_down && side > 1 ? side & ~1U : side};
}

static aclError check_border(const step *it)
{
    const sa_image *image = &it->output.image;
    const size_t across = (size_t)it->border.left + it->border.right,
                 down = (size_t)it->border.top + it->border.bottom;
    if (across >= image->width || down >= image->height)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "%s is %ux%u, and its border takes %zu columns and %zu rows; it must leave "
                       "room for the picture",
                       it->output.name, image->width, image->height, across, down);
    return ACL_SUCCESS;
}

static aclError plan_step(vpc_command *self, const sa_vpc_request *request, size_t i)
{
    step *it = &self->steps[i];
    int index = request->yields ? (int)i : -1;
    SA_TRY(sa_picture_take(&it->output, request->outputs[i],
                           request->yields ? "dstBatchPicDescs" : "outputDesc", index));
    if (request->borders)
        SA_TRY(sa_border_config_get(request->borders[i],
                                    request->yields ? "borderCfgs" : "borderConfig", &it->border));
    SA_TRY(plan_output(self, it, &self->command.spans[2 * i + 1]));
    SA_TRY(check_border(it));

    const sa_image *source = &it->source->image, *target = &it->output.image;
    bool even = self->work == SA_VPC_SCALE && sa_dvpp_first_generation();
    it->crop = (sa_rect){whole_side(source->width, even), whole_side(source->height, even)};
    it->paste = sa_image_whole(target);
    if (request->crops)
        SA_TRY(plan_rect(request->crops[i], false, index, it->source, &it->crop));
    if (request->pastes)
        SA_TRY(plan_rect(request->pastes[i], true, index, &it->output, &it->paste));
    if (self->work == SA_VPC_SCALE)
        sa_vpc_warn_of_scale(&it->output, it->crop,
                             request->borders ? sa_border_inside(&it->border, target) : it->paste);
    self->command.cost += sa_image_bytes(source) + sa_image_bytes(target);
    return ACL_SUCCESS;
}

static aclError plan(vpc_command *self, const sa_vpc_request *request)
{
    sa_span *spans = self->command.spans;
    SA_TRY(plan_settings(self, request));
    size_t next = 0;
    for (uint32_t input = 0; input < request->input_count; input++) {
        size_t first = next, yield = request->yields ? request->yields[input] : 1;
        if (yield > 0)
            SA_TRY(plan_input(&self->steps[first].input, &spans[2 * first], request, input));
        for (; next < first + yield; next++) {
            self->steps[next].source = &self->steps[first].input;
            SA_TRY(plan_step(self, request, next));
        }
    }
    for (size_t in = 0; in < self->count; in++)
        for (size_t out = 0; out < self->count; out++)
            SA_TRY(sa_dvpp_require_apart(&spans[2 * in], &spans[2 * out + 1]));
    return ACL_SUCCESS;
}

aclError sa_vpc_queue(const sa_vpc_request *request, aclrtStream stream)
{
    static const sa_command_type type = {.run = run_steps, .finalize = release_pictures};
    size_t count = request->output_count;
    vpc_command *self = sa_command_new(&type, sizeof *self + count * sizeof(step), 2 * count);
    if (!self)
        return ACL_ERROR_BAD_ALLOC;
    self->work = request->work;
    self->pastes = request->pastes != NULL;
    self->has_borders = request->borders != NULL;
    self->count = count;
    return sa_dvpp_submit(&self->command, plan(self, request), stream);
}
