// Derives the inputs and outputs that programs see, and checks that a signature is consistent.

#include "aipp/dynamic.h"
#include "base/arith.h"
#include "base/text.h"
#include "om/signature.h"
#include "onnx/status.h"

static aclError place_in_gears(sa_signature *self)
{
    size_t next = 0, dims = 0;
    for (size_t i = 0; i < self->listed_count && self->gear_kind == SA_GEARS_DIMS; i++) {
        sa_input *input = &self->inputs[self->listed[i]];
        input->gear_offset = next;
        next += sa_count_open(&input->shape);
        dims += input->shape.rank;
    }
    if (dims > SA_MAX_RANK)
        return SA_INVALID("--input_shape has %zu dims in all; with --dynamic_dims the limit is %d",
                          dims, SA_MAX_RANK);
    const size_t widths[] = {0, 1, 2, next};
    if (self->gear_width != widths[self->gear_kind] || !self->gear_count != !self->gear_width)
        return SA_INVALID("each gear of %s has %zu numbers; it must have %zu",
                          sa_gear_flag(self->gear_kind), self->gear_width, widths[self->gear_kind]);
    return ACL_SUCCESS;
}

static void widen(sa_bounds *range, int64_t value, bool first)
{
    range->low = first || value < range->low ? value : range->low;
    range->high = first || value > range->high ? value : range->high;
}

static aclError derive_ranges(sa_signature *self, sa_input *input)
{
    size_t open = sa_count_open(&input->shape);
    input->ranged = open > 0 && self->gear_count == 0;
    self->ranged |= input->ranged;
    if (input->ranged)
        return ACL_SUCCESS;
    if (input->gear_offset + open > self->gear_width)
        return SA_INVALID("input \"%s\" has more open dims than the gears give", input->name);
    for (size_t gear = 0; gear < sa_variant_count(self); gear++) {
        int64_t dims[SA_MAX_RANK];
        sa_input_dims(self, input, gear, dims);
        for (size_t i = 0; i < input->shape.rank; i++)
            widen(&input->ranges[i], dims[i], gear == 0);
    }
    return ACL_SUCCESS;
}

static aclError measure(const char *name, aclDataType type, const int64_t *dims, size_t rank,
                        size_t *out_size)
{
    if (!sa_tensor_bytes(type, dims, rank, out_size))
        return SA_INVALID("\"%s\" would have the shape %s, which no memory can hold", name,
                          sa_format_dims(dims, rank).text);
    return ACL_SUCCESS;
}

sa_io_desc sa_input_as_io(const sa_input *input)
{
    return (sa_io_desc){SA_ROLE_TENSOR,    input->name,   input->type, input->format, input->shape,
                        input->shape.dims, input->ranges, input->size, NULL,          NULL};
}

static aclError derive_size(const sa_signature *self, sa_input *input)
{
    for (size_t gear = 0; gear < sa_variant_count(self); gear++) {
        int64_t dims[SA_MAX_RANK];
        size_t size;
        sa_input_dims(self, input, gear, dims);
        for (size_t i = 0; i < input->shape.rank && input->ranged; i++)
            dims[i] = input->ranges[i].high;
        SA_TRY(measure(input->name, input->type, dims, input->shape.rank, &size));
        input->size = sa_max(input->size, size);
    }
    return ACL_SUCCESS;
}

typedef struct io_shape {
    int64_t dims[4], stored_dims[4];
    sa_bounds ranges[4];
} io_shape;

static io_shape *reshape(sa_signature *self, sa_io_desc *io, size_t rank)
{
    io_shape *shape = sa_signature_alloc(self, 1, sizeof *shape);
    if (!shape)
        return NULL;
    io->shape = (sa_shape){rank, shape->dims};
    io->stored_dims = shape->stored_dims;
    io->ranges = shape->ranges;
    return shape;
}

static aclError add_vector_input(sa_signature *self, sa_io_desc io, size_t length)
{
    io_shape *shape = io.name ? reshape(self, &io, 1) : NULL;
    if (!shape)
        return SA_NO_MEMORY;
    shape->dims[0] = shape->stored_dims[0] = (int64_t)length;
    shape->ranges[0] = (sa_bounds){shape->dims[0], shape->dims[0]};
    io.format = ACL_FORMAT_ND;
    SA_TRY(measure(io.name, io.type, shape->dims, 1, &io.size));
    self->input_descs[self->input_desc_count++] = io;
    return ACL_SUCCESS;
}

static aclError attach_static(sa_signature *self, sa_aipp_binding *aipp, io_shape *shape)
{
    const sa_input *input = &self->inputs[aipp->input];
    sa_io_desc *io = &self->input_descs[aipp->input];
    bool size_gears = self->gear_kind == SA_GEARS_SIZE && sa_count_open(&input->shape) > 0;
    size_t count = self->gear_kind == SA_GEARS_SIZE ? self->gear_count : 1;
    if (!(aipp->settings = sa_signature_alloc(self, count, sizeof *aipp->settings)))
        return SA_NO_MEMORY;
    io->size = 0;
    for (size_t gear = 0; gear < count; gear++) {
        int64_t dims[4], picture[3], stored[4] = {input->ranges[0].high};
        size_t size;
        sa_input_dims(self, input, gear, dims);
        SA_TRY(sa_aipp_op_resolve(&aipp->op, input->type, dims[sa_input_axes(input).w],
                                  dims[sa_input_axes(input).h], size_gears, &aipp->settings[gear]));
        sa_aipp_source_dims(&aipp->settings[gear].common, picture, stored + 1);
        for (size_t i = 1; i < 4; i++) {
            shape->dims[i] = size_gears && i < 3 ? -1 : picture[i - 1];
            shape->stored_dims[i] = size_gears && i < 3 ? -1 : stored[i];
            widen(&shape->ranges[i], picture[i - 1], gear == 0);
        }
        SA_TRY(measure(input->name, ACL_UINT8, stored, 4, &size));
        io->size = sa_max(io->size, size);
    }
    return ACL_SUCCESS;
}

static aclError attach_dynamic(sa_signature *self, sa_aipp_binding *aipp, io_shape *shape)
{
    const sa_input *input = &self->inputs[aipp->input];
    size_t batch = (size_t)input->ranges[0].high;
    if (batch == 0 || batch > SA_AIPP_MAX_BATCH)
        return SA_INVALID("input \"%s\" has a batch of %zu; dynamic AIPP takes from 1 to %d",
                          input->name, batch, SA_AIPP_MAX_BATCH);
    for (size_t i = 1; i < 4; i++) {
        shape->dims[i] = shape->stored_dims[i] = -1;
        shape->ranges[i] = (sa_bounds){0, -1};
    }
    self->input_descs[aipp->input].size = aipp->op.max_src_image_size;

    aipp->parameter_input = self->input_desc_count;
    sa_io_desc io = {SA_ROLE_PARAMETERS, ACL_DYNAMIC_AIPP_NAME, ACL_UINT8, .aipp = aipp};
    if (self->input_descs[self->input_desc_count - 1].role == SA_ROLE_PARAMETERS)
        io.name = sa_signature_printf(self, "%s_%s_0_huawei_aipp", io.name, input->name);
    return add_vector_input(self, io, sa_aipp_block_size(batch));
}

static aclError attach(sa_signature *self, sa_aipp_binding *aipp)
{
    sa_input *input = &self->inputs[aipp->input];
    sa_io_desc *io = &self->input_descs[aipp->input];
    sa_aipp_target target = sa_input_as_target(self, input);
    SA_TRY(sa_aipp_op_check_target(&aipp->op, &target));
    if (input->aipp)
        return SA_INVALID("input \"%s\" has two AIPP blocks", input->name);
    io_shape *shape = reshape(self, io, 4);
    if (!shape)
        return SA_NO_MEMORY;
    shape->dims[0] = shape->stored_dims[0] = input->shape.dims[0];
    shape->ranges[0] = input->ranges[0];
    bool dynamic = aipp->op.mode == SA_AIPP_DYNAMIC;
    io->role = dynamic ? SA_ROLE_DYNAMIC_IMAGE : SA_ROLE_STATIC_IMAGE;
    io->type = ACL_UINT8;
    io->format = ACL_FORMAT_NHWC;
    io->aipp = input->aipp = aipp;
    return dynamic ? attach_dynamic(self, aipp, shape) : attach_static(self, aipp, shape);
}

aclError sa_signature_complete_inputs(sa_signature *self)
{
    SA_TRY(place_in_gears(self));
    self->input_descs = sa_signature_alloc(self, self->input_count + 1 + self->binding_count,
                                           sizeof *self->input_descs);
    if (!self->input_descs)
        return SA_NO_MEMORY;
    for (size_t i = 0; i < self->input_count; i++) {
        SA_TRY(derive_ranges(self, &self->inputs[i]));
        SA_TRY(derive_size(self, &self->inputs[i]));
        self->input_descs[i] = sa_input_as_io(&self->inputs[i]);
    }
    self->input_desc_count = self->input_count;
    if (self->gear_count > 0) {
        sa_io_desc io = {.role = SA_ROLE_GEAR, .name = ACL_DYNAMIC_TENSOR_NAME, .type = ACL_INT32};
        SA_TRY(add_vector_input(self, io, self->gear_width));
    }
    for (size_t i = 0; i < self->binding_count; i++)
        SA_TRY(attach(self, &self->bindings[i]));
    return ACL_SUCCESS;
}

// Describes the gear in which the output is largest. An open dim counts as 1, and a shape of
// unknown rank as smallest.
static aclError describe_output(const sa_signature *self, sa_output *output, sa_io_desc *io)
{
    *io = (sa_io_desc){.name = output->name, .type = output->type, .format = ACL_FORMAT_ND};
    size_t largest = 0;
    for (size_t gear = 0; gear < sa_variant_count(self); gear++) {
        const sa_shape *shape = &output->shapes[gear];
        bool open = sa_dims_open(shape->dims, shape->rank);
        int64_t dims[SA_MAX_RANK];
        size_t size;
        for (size_t i = 0; i < shape->rank; i++)
            dims[i] = shape->dims[i] < 0 ? 1 : shape->dims[i];
        SA_TRY(measure(output->name, output->type, dims, shape->rank, &size));
        if (gear == 0 || (open == output->unsized ? size > largest : open)) {
            largest = size;
            io->shape = *shape;
        }
        output->unsized |= open;
    }
    io->stored_dims = io->shape.dims;
    io->size = output->unsized ? 0 : largest;
    return ACL_SUCCESS;
}

static aclError label(sa_signature *self, const char *side, sa_io_desc *ios, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(ios[i].label =
                  sa_signature_printf(self, "%s %zu (\"%.200s\")", side, i, ios[i].name)))
            return SA_NO_MEMORY;
    return ACL_SUCCESS;
}

aclError sa_signature_complete(sa_signature *self)
{
    if (!self->input_descs)
        SA_TRY(sa_signature_complete_inputs(self));
    self->output_descs = sa_signature_alloc(self, self->output_count, sizeof *self->output_descs);
    if (!self->output_descs)
        return SA_NO_MEMORY;
    self->describes_outputs = self->ranged;
    for (size_t i = 0; i < self->output_count; i++) {
        SA_TRY(describe_output(self, &self->outputs[i], &self->output_descs[i]));
        self->describes_outputs |= self->outputs[i].unsized;
    }
    SA_TRY(label(self, "input", self->input_descs, self->input_desc_count));
    return label(self, "output", self->output_descs, self->output_count);
}
