// The model's inputs, as the graph states them and as the flags change them.

#include <string.h>

#include "base/text.h"
#include "compiler/conversion.h"
#include "onnx/onnx.h"
#include "tensor/dtype.h"

static aclError make_dims(sa_conversion *self, sa_input *input, size_t rank)
{
    if (rank > SA_MAX_RANK)
        return SA_INVALID("input \"%s\" has rank %zu; the limit is %d", input->name, rank,
                          SA_MAX_RANK);
    input->shape = (sa_shape){rank, sa_signature_alloc(self->signature, rank, sizeof(int64_t))};
    input->ranges = sa_signature_alloc(self->signature, rank, sizeof *input->ranges);
    return input->shape.dims && input->ranges ? ACL_SUCCESS : SA_NO_MEMORY;
}

static void set_dim(sa_input *input, size_t index, int64_t dim)
{
    input->shape.dims[index] = dim < 0 ? -1 : dim;
    input->ranges[index] = dim < 0 ? (sa_bounds){0, -1} : (sa_bounds){dim, dim};
}

static int64_t stated_dim(sa_bytes dim)
{
    int64_t value = -1;
    for (sa_wire wire = {.rest = dim}; sa_wire_next(&wire);)
        if (wire.tag == ONNX_DIM_VALUE)
            value = (int64_t)wire.number;
        else if (wire.tag == ONNX_DIM_PARAM) // The two are a oneof, so the later one holds.
            value = -1;
    return value;
}

static aclError read_input(sa_conversion *self, sa_bytes info, uint32_t value)
{
    size_t index = self->signature->input_count++;
    sa_input *input = &self->signature->inputs[index];
    SA_TRY(sa_convert_copy_name(self, sa_wire_find(info, ONNX_VALUE_NAME), &input->name));
    input->engine_name = input->name;
    sa_bytes type = sa_onnx_tensor_type(info);
    input->type = sa_onnx_type_to_acl(sa_wire_find_number(type, ONNX_TENSOR_TYPE_ELEMENT));
    if (input->type == ACL_DT_UNDEFINED)
        return SA_INVALID("input \"%s\" " SA_ONNX_TYPE_RULE, input->name);

    sa_bytes shape = sa_wire_find(type, ONNX_TENSOR_TYPE_SHAPE);
    self->inputs[index] = (sa_source_input){.value = value, .type = input->type, .shape = shape};
    SA_TRY(make_dims(self, input, sa_wire_count(shape, ONNX_SHAPE_DIM)));
    size_t dim = 0;
    for (sa_wire wire = {.rest = shape}; sa_wire_next(&wire);)
        if (wire.tag == ONNX_SHAPE_DIM)
            set_dim(input, dim++, stated_dim(wire.content));
    self->reshaped |= !shape.data || sa_count_open(&input->shape) > 0;
    return ACL_SUCCESS;
}

// Old models list their weights among the inputs.
static bool is_true_input(const sa_graph *graph, const sa_wire *field, uint32_t *out_value)
{
    if (field->tag != ONNX_GRAPH_INPUT)
        return false;
    *out_value = sa_graph_find(graph, sa_wire_find(field->content, ONNX_VALUE_NAME));
    return *out_value == SA_NONE || !graph->values[*out_value].weights;
}

static aclError read_inputs(sa_conversion *self)
{
    sa_signature *signature = self->signature;
    size_t count = 0;
    uint32_t value;
    for (sa_wire wire = {.rest = self->graph.main}; sa_wire_next(&wire);)
        count += is_true_input(&self->graph, &wire, &value);
    if (count > SA_MAX_TENSORS)
        return SA_INVALID("the model has %zu inputs; the limit is %d", count, SA_MAX_TENSORS);
    signature->inputs = sa_signature_alloc(signature, count, sizeof *signature->inputs);
    signature->listed = sa_signature_alloc(signature, count, sizeof *signature->listed);
    self->inputs = sa_signature_alloc(signature, count, sizeof *self->inputs);
    if (!signature->inputs || !signature->listed || !self->inputs)
        return SA_NO_MEMORY;
    for (sa_wire wire = {.rest = self->graph.main}; sa_wire_next(&wire);)
        if (is_true_input(&self->graph, &wire, &value))
            SA_TRY(read_input(self, wire.content, value));
    return ACL_SUCCESS;
}

static aclError find_input(sa_conversion *self, const char *flag, sa_bytes name, size_t *out_index)
{
    const sa_signature *signature = self->signature;
    for (*out_index = 0; *out_index < signature->input_count; ++*out_index)
        if (sa_bytes_are(name, signature->inputs[*out_index].name))
            return ACL_SUCCESS;
    sa_convert_advise(self, "The model's inputs are:");
    for (const sa_input *input = signature->inputs; input < signature->inputs + *out_index; input++)
        sa_convert_advise(self, "  %s  %s %s", input->name, sa_dtype_name(input->type),
                          sa_format_dims(input->shape.dims, input->shape.rank).text);
    return SA_INVALID("%s names \"%.*s\", which is not an input of the model", flag,
                      SA_BYTES_TEXT(name));
}

// A number, or -1.
static bool parse_size(sa_bytes text, int64_t *out_size)
{
    *out_size = -1;
    return sa_bytes_are(text, "-1") || sa_bytes_to_number(text, out_size);
}

static bool parse_dim(sa_bytes text, sa_input *input, size_t index, sa_source_input *source)
{
    sa_bytes low, high;
    int64_t dim = -1;
    if (!sa_split_last(text, '~', &low, &high)) {
        bool valid = parse_size(text, &dim);
        set_dim(input, index, dim);
        return valid;
    }
    sa_bounds *range = &input->ranges[index];
    input->shape.dims[index] = -1;
    source->has_range = true;
    return sa_bytes_to_number(low, &range->low) && parse_size(high, &range->high) &&
           sa_bounds_hold(*range, range->low);
}

static aclError override_shape(sa_conversion *self, const char *flag, sa_bytes item)
{
    sa_bytes name, dims, dim;
    size_t index;
    if (!sa_split_last(item, ':', &name, &dims))
        return SA_INVALID(
            "%s has the item \"%.*s\"; it must be name:dims, such as images:1,3,224,224", flag,
            SA_BYTES_TEXT(item));
    SA_TRY(find_input(self, flag, name, &index));
    sa_input *input = &self->signature->inputs[index];
    sa_source_input *source = &self->inputs[index];
    if (source->listed)
        return SA_INVALID("%s names \"%s\" twice", flag, input->name);
    source->listed = true;
    self->signature->listed[self->signature->listed_count++] = index;

    if (dims.size >= 2 && dims.data[0] == '[' && dims.data[dims.size - 1] == ']')
        dims = (sa_bytes){dims.data + 1, dims.size - 2};
    size_t rank = sa_list_count(dims, ',');
    if (source->shape.data && rank != input->shape.rank)
        return SA_INVALID("%s gives \"%s\" %zu dims; it must keep the rank of its shape %s", flag,
                          input->name, rank,
                          sa_format_dims(input->shape.dims, input->shape.rank).text);
    const int64_t *stated = input->shape.dims;
    SA_TRY(make_dims(self, input, rank));
    for (size_t i = 0; sa_list_next(&dims, ',', &dim); i++)
        if (!parse_dim(dim, input, i, source))
            return SA_INVALID("%s gives \"%s\" the dim \"%.*s\"; it must be a number from 0, -1, "
                              "or a range low~high",
                              flag, input->name, SA_BYTES_TEXT(dim));
    self->reshaped =
        self->reshaped || memcmp(stated, input->shape.dims, rank * sizeof *stated) != 0;
    return ACL_SUCCESS;
}

static aclError override_shapes(sa_conversion *self)
{
    const char *shapes = self->options->input_shape, *ranges = self->options->input_shape_range;
    if (shapes && ranges)
        return SA_INVALID("--input_shape and --input_shape_range cannot be used together");
    sa_bytes list = sa_bytes_of(shapes ? shapes : ranges ? ranges : "");
    for (sa_bytes item; sa_list_next(&list, ';', &item);)
        SA_TRY(override_shape(self, shapes ? "--input_shape" : "--input_shape_range", item));
    for (size_t i = 0; i < self->signature->input_count; i++)
        if (!self->inputs[i].shape.data && !self->inputs[i].listed)
            return SA_INVALID("the model states no rank for input \"%s\"; give its shape to atc "
                              "with --input_shape",
                              self->signature->inputs[i].name);
    return ACL_SUCCESS;
}

static aclError apply_format(sa_conversion *self)
{
    static const struct {
        aclFormat format;
        size_t rank;
    } formats[] = {
        {ACL_FORMAT_NCHW, 4}, {ACL_FORMAT_NHWC, 4}, {ACL_FORMAT_NCDHW, 5}, {ACL_FORMAT_ND, 0}};
    const char *given = self->options->input_format ? self->options->input_format : "NCHW";
    size_t chosen = 0;
    while (!sa_bytes_are(sa_bytes_of(given), sa_layout_name(formats[chosen].format)))
        if (++chosen == SA_COUNT(formats))
            return SA_INVALID("--input_format is \"%s\"; it must be NCHW, NHWC, NCDHW or ND",
                              given);
    if (formats[chosen].format == ACL_FORMAT_ND && self->aipp.count > 0)
        chosen = 0;
    self->format = formats[chosen].format;
    for (size_t i = 0; i < self->signature->input_count; i++) {
        sa_input *input = &self->signature->inputs[i];
        input->format = input->shape.rank == formats[chosen].rank ? self->format : ACL_FORMAT_ND;
    }
    return ACL_SUCCESS;
}

static aclError supply_as_fp16(sa_conversion *self, sa_bytes name)
{
    size_t index;
    SA_TRY(find_input(self, "--input_fp16_nodes", name, &index));
    sa_input *input = &self->signature->inputs[index];
    self->inputs[index].fp16 = true;
    if (input->type == ACL_FLOAT16)
        return ACL_SUCCESS;
    if (input->type != ACL_FLOAT && input->type != ACL_DOUBLE && input->type != ACL_BF16)
        return SA_INVALID("--input_fp16_nodes names \"%s\", which is %s; it must have a float type",
                          input->name, sa_dtype_name(input->type));
    input->type = ACL_FLOAT16;
    input->engine_name = sa_convert_new_name(self, input->name, "fp16", index);
    return input->engine_name ? ACL_SUCCESS : SA_NO_MEMORY;
}

aclError sa_convert_inputs(sa_conversion *self)
{
    SA_TRY(read_inputs(self));
    SA_TRY(override_shapes(self));
    SA_TRY(apply_format(self));
    const char *fp16 = self->options->input_fp16_nodes;
    sa_bytes list = sa_bytes_of(fp16 ? fp16 : "");
    for (sa_bytes name; sa_list_next(&list, ';', &name);)
        SA_TRY(supply_as_fp16(self, name));
    return ACL_SUCCESS;
}
