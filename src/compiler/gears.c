// --dynamic_batch_size, --dynamic_image_size and --dynamic_dims.

#include "base/text.h"
#include "compiler/conversion.h"

static bool open_dims_fit(const sa_conversion *self, const sa_shape *shape)
{
    sa_gear_kind kind = self->signature->gear_kind;
    if (kind == SA_GEARS_DIMS)
        return true;
    if (kind == SA_GEARS_BATCH)
        return !sa_dims_open(shape->dims + 1, shape->rank - 1);
    size_t height = self->format == ACL_FORMAT_NHWC ? 1 : 2;
    return shape->rank == 4 && sa_count_open(shape) == 2 && shape->dims[height] < 0 &&
           shape->dims[height + 1] < 0;
}

static aclError check_input(const sa_conversion *self, size_t index)
{
    const sa_input *input = &self->signature->inputs[index];
    sa_gear_kind kind = self->signature->gear_kind;
    const char *flag = sa_gear_flag(kind);
    sa_dims_text dims = sa_format_dims(input->shape.dims, input->shape.rank);
    if (self->inputs[index].has_range)
        return SA_INVALID("--input_shape gives \"%s\" a range; with %s, write -1", input->name,
                          flag);
    if (!self->inputs[index].listed)
        return SA_INVALID("input \"%s\" has the open shape %s; with %s it must be in --input_shape",
                          input->name, dims.text, flag);
    if (!open_dims_fit(self, &input->shape))
        return SA_INVALID(
            "--input_shape gives \"%s\" the shape %s; with %s, %s", input->name, dims.text, flag,
            kind == SA_GEARS_BATCH
                ? "only the first dim may be -1"
                : "it must have rank 4, and -1 for just the H and W of --input_format");
    return ACL_SUCCESS;
}

// Also finds how many numbers a gear must have.
static aclError check_inputs(sa_conversion *self)
{
    sa_signature *signature = self->signature;
    const char *flag = sa_gear_flag(signature->gear_kind);
    size_t open = 0;
    for (size_t i = 0; i < signature->listed_count; i++)
        open += sa_count_open(&signature->inputs[signature->listed[i]].shape);
    if (!self->options->input_shape || open == 0)
        return SA_INVALID("%s needs an --input_shape with at least one -1", flag);
    if (signature->gear_kind == SA_GEARS_SIZE && self->format != ACL_FORMAT_NCHW &&
        self->format != ACL_FORMAT_NHWC)
        return SA_INVALID("--input_format is %s; with %s it must be NCHW or NHWC",
                          sa_layout_name(self->format), flag);
    for (size_t i = 0; i < signature->input_count; i++)
        if (sa_count_open(&signature->inputs[i].shape) > 0)
            SA_TRY(check_input(self, i));
    const size_t widths[] = {[SA_GEARS_BATCH] = 1, [SA_GEARS_SIZE] = 2, [SA_GEARS_DIMS] = open};
    signature->gear_width = widths[signature->gear_kind];
    return ACL_SUCCESS;
}

static aclError add_gear(sa_signature *signature, sa_bytes text)
{
    const char *flag = sa_gear_flag(signature->gear_kind);
    int64_t *numbers = signature->gears + signature->gear_count * signature->gear_width;
    sa_bytes rest = text, number;
    if (sa_list_count(text, ',') != signature->gear_width)
        return SA_INVALID("%s has the gear \"%.*s\"; each must have %zu numbers, one for each -1",
                          flag, SA_BYTES_TEXT(text), signature->gear_width);
    for (size_t i = 0; sa_list_next(&rest, ',', &number); i++)
        if (!sa_bytes_to_number(number, &numbers[i]) || numbers[i] < 1 || numbers[i] > INT32_MAX)
            return SA_INVALID("%s has the value \"%.*s\"; it must be a number from 1 to %d", flag,
                              SA_BYTES_TEXT(number), INT32_MAX);
    if (sa_gear_find(signature, numbers) != SA_NO_GEAR)
        return SA_INVALID("%s has the gear \"%.*s\" twice", flag, SA_BYTES_TEXT(text));
    signature->gear_count++;
    return ACL_SUCCESS;
}

aclError sa_convert_gears(sa_conversion *self)
{
    sa_signature *signature = self->signature;
    const char *given[] = {NULL, self->options->dynamic_batch_size,
                           self->options->dynamic_image_size, self->options->dynamic_dims};
    for (sa_gear_kind kind = SA_GEARS_BATCH; kind <= SA_GEARS_DIMS; kind++) {
        if (given[kind] && signature->gear_kind != SA_GEARS_NONE)
            return SA_INVALID("%s and %s cannot be used together",
                              sa_gear_flag(signature->gear_kind), sa_gear_flag(kind));
        if (given[kind])
            signature->gear_kind = kind;
    }
    if (signature->gear_kind == SA_GEARS_NONE)
        return ACL_SUCCESS;
    SA_TRY(check_inputs(self));

    sa_bytes list = sa_bytes_of(given[signature->gear_kind]);
    char separator = signature->gear_kind == SA_GEARS_BATCH ? ',' : ';';
    size_t count = sa_list_count(list, separator);
    if (count < 2 || count > SA_MAX_GEARS)
        return SA_INVALID("%s lists %zu gears; it must list from 2 to %d, with \"%c\" between them",
                          sa_gear_flag(signature->gear_kind), count, SA_MAX_GEARS, separator);
    signature->gears =
        sa_signature_alloc(signature, count * signature->gear_width, sizeof(int64_t));
    if (!signature->gears)
        return SA_NO_MEMORY;
    for (sa_bytes gear; sa_list_next(&list, separator, &gear);)
        SA_TRY(add_gear(signature, gear));
    return ACL_SUCCESS;
}
