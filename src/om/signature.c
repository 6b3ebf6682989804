#include "om/signature.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/resource.h"
#include "base/text.h"
#include "onnx/status.h"
#include "tensor/dtype.h"

typedef struct sa_signature_memory {
    struct sa_signature_memory *next;
    alignas(max_align_t) uint8_t data[];
} piece;

static void finalize(void *object)
{
    sa_signature *self = object;
    for (piece *next; self->memory; self->memory = next) {
        next = self->memory->next;
        sa_free(self->memory);
    }
}

sa_signature *sa_signature_new(void)
{
    static const sa_object_type type = {.name = "model description", .finalize = finalize};
    return sa_object_new(&type, sizeof(sa_signature));
}

void *sa_signature_alloc(sa_signature *self, size_t count, size_t size)
{
    size_t bytes;
    piece *added = NULL;
    if (sa_size_mul(count, size, &bytes) && sa_size_add(bytes, sizeof *added, &bytes))
        added = sa_calloc(1, bytes);
    if (!added)
        return SA_FAIL(NULL, "there is no memory for the model's description");
    added->next = self->memory;
    self->memory = added;
    return added->data;
}

char *sa_signature_printf(sa_signature *self, const char *format, ...)
{
    va_list measuring, writing;
    va_start(measuring, format);
    va_copy(writing, measuring);
    size_t length = (size_t)vsnprintf(NULL, 0, format, measuring);
    // A failure gives -1, which as a count is refused.
    char *text = sa_signature_alloc(self, sa_max(length, length + 1), 1);
    if (text)
        vsnprintf(text, length + 1, format, writing);
    va_end(writing);
    va_end(measuring);
    return text;
}

const char *sa_layout_name(aclFormat format)
{
    switch (format) {
    case ACL_FORMAT_NCHW:
        return "NCHW";
    case ACL_FORMAT_NHWC:
        return "NHWC";
    case ACL_FORMAT_NCDHW:
        return "NCDHW";
    default:
        return "ND";
    }
}

const char *sa_gear_flag(sa_gear_kind kind)
{
    static const char *const flags[] = {"no gears", "--dynamic_batch_size", "--dynamic_image_size",
                                        "--dynamic_dims"};
    return flags[kind];
}

size_t sa_gear_find(const sa_signature *self, const int64_t *numbers)
{
    for (size_t gear = 0; gear < self->gear_count; gear++)
        if (memcmp(sa_gear_at(self, gear), numbers, self->gear_width * sizeof *numbers) == 0)
            return gear;
    return SA_NO_GEAR;
}

sa_list_text sa_gears_text(const sa_signature *self)
{
    sa_list_text result;
    char whole[sizeof result.text + 32] = "";
    size_t length = 0;
    for (size_t i = 0; i < self->gear_count * self->gear_width && length < sizeof result.text;
         i++) {
        bool new_gear = i % self->gear_width == 0 && self->gear_kind != SA_GEARS_BATCH;
        length += (size_t)snprintf(whole + length, sizeof whole - length, "%s%jd",
                                   i == 0     ? ""
                                   : new_gear ? ";"
                                              : ",",
                                   (intmax_t)self->gears[i]);
    }
    sa_printable(result.text, sizeof result.text, whole);
    return result;
}

void sa_input_dims(const sa_signature *self, const sa_input *input, size_t gear, int64_t *out_dims)
{
    bool geared = self->gear_count > 0 && gear != SA_NO_GEAR;
    size_t next = input->gear_offset;
    for (size_t i = 0; i < input->shape.rank; i++) {
        int64_t dim = input->shape.dims[i];
        out_dims[i] = dim < 0 && geared ? sa_gear_at(self, gear)[next++] : dim;
    }
}

sa_aipp_target sa_input_as_target(const sa_signature *self, const sa_input *input)
{
    sa_aipp_target target = {.name = input->name,
                             .type = input->type,
                             .rank = input->shape.rank,
                             .consumers = 1,
                             .channels_last = input->format == ACL_FORMAT_NHWC,
                             .dynamic_dims = self->gear_kind == SA_GEARS_DIMS};
    const sa_image_axes at = sa_input_axes(input);
    for (size_t i = 0; i < 4 && target.rank == 4; i++) {
        target.dims[i] = input->shape.dims[(size_t[]){0, at.c, at.h, at.w}[i]];
        target.ranged[i] = target.dims[i] < 0 && self->gear_count == 0;
    }
    return target;
}

size_t sa_dims_open(const int64_t *dims, size_t rank)
{
    size_t count = 0;
    for (size_t i = 0; i < rank; i++)
        count += dims[i] < 0;
    return count;
}

bool sa_tensor_bytes(aclDataType type, const int64_t *dims, size_t rank, size_t *out_size)
{
    *out_size = sa_dims_open(dims, rank) ? 0 : sa_dtype_size(type);
    for (size_t i = 0; i < rank; i++)
        if (!sa_size_mul(*out_size, (size_t)dims[i], out_size))
            return false;
    return *out_size <= PTRDIFF_MAX;
}
