// A signature as ASCII words: keywords, decimal numbers, and strings, which start with "=" and
// write awkward bytes as %XX. One set of functions both writes and reads, so the two agree.
// Files in this form must stay readable: a change needs a new format version in om.c, unless it
// only adds an optional part after "end", which earlier readers pass over.

#include <string.h>

#include "om/signature.h"
#include "onnx/onnx.h"
#include "onnx/status.h"

typedef struct archive {
    sa_signature *signature;
    sa_buffer *out; // NULL when reading.
    sa_bytes rest;
    aclError status; // After a failure, nothing more is read.
} archive;

static void require(archive *self, bool condition)
{
    if (!condition && self->status == ACL_SUCCESS)
        self->status = SA_DAMAGED("the description in the .om file is damaged");
}

static bool reading(const archive *self)
{
    return !self->out && self->status == ACL_SUCCESS;
}

static sa_bytes next_word(archive *self)
{
    size_t start = 0, end;
    while (start < self->rest.size && self->rest.data[start] <= ' ')
        start++;
    for (end = start; end < self->rest.size && self->rest.data[end] > ' ';)
        end++;
    sa_bytes word = {self->rest.data + start, end - start};
    self->rest = (sa_bytes){self->rest.data + end, self->rest.size - end};
    return word;
}

static void keyword(archive *self, const char *word)
{
    if (self->out)
        sa_buffer_printf(self->out, "\n%s", word);
    else
        require(self, sa_bytes_are(next_word(self), word));
}

// Writes `value`, or reads one from `low` to `high`. Gives 0 after a failure.
static int64_t number(archive *self, int64_t value, int64_t low, int64_t high)
{
    if (self->out) {
        sa_buffer_printf(self->out, " %jd", (intmax_t)value);
        return value;
    }
    sa_bytes word = next_word(self);
    value = -1;
    require(self, sa_bytes_are(word, "-1") || sa_bytes_to_number(word, &value));
    require(self, value >= low && value <= high);
    return reading(self) ? value : 0;
}

// Stores only when reading, since a signature that is being written may be shared.
#define FIELD(self, field, low, high)                               \
    do {                                                            \
        int64_t value_ = number(self, (int64_t)(field), low, high); \
        if (!(self)->out)                                           \
            (field) = value_;                                       \
    } while (0)

// When reading, makes room for an array. Its items are there only if the status is still good.
#define ARRAY(self, items, count)                                                       \
    do {                                                                                \
        if (reading(self) &&                                                            \
            !((items) = sa_signature_alloc((self)->signature, count, sizeof *(items)))) \
            (self)->status = SA_NO_MEMORY;                                              \
    } while (0)

#define SA_EACH_ITEM(self, index, count) \
    for (size_t index = 0; (index) < (count) && (self)->status == ACL_SUCCESS; (index)++)

static const char hex_digits[] = "0123456789ABCDEF";

static void write_string(sa_buffer *out, const char *text)
{
    sa_buffer_append(out, " =", 2);
    for (const uint8_t *byte = (const uint8_t *)text; *byte; byte++) {
        char escape[] = {'%', hex_digits[*byte >> 4], hex_digits[*byte & 15]};
        if (*byte <= ' ' || *byte > '~' || *byte == '%')
            sa_buffer_append(out, escape, sizeof escape);
        else
            sa_buffer_append(out, byte, 1);
    }
}

static int hex_at(archive *self, sa_bytes word, size_t index)
{
    // A word has no zero byte, which strchr would find.
    const char *digit = index < word.size ? strchr(hex_digits, word.data[index]) : NULL;
    require(self, digit != NULL);
    return digit ? (int)(digit - hex_digits) : 0;
}

static void string(archive *self, char **text)
{
    if (self->out) {
        write_string(self->out, *text);
        return;
    }
    sa_bytes word = next_word(self);
    require(self, sa_bytes_start_with(word, "="));
    ARRAY(self, *text, word.size);
    for (size_t from = 1, to = 0; from < word.size && reading(self); to++) {
        int byte = word.data[from++];
        if (byte == '%') {
            byte = hex_at(self, word, from) << 4 | hex_at(self, word, from + 1);
            from += 2;
        }
        (*text)[to] = (char)byte;
    }
}

static void element_type(archive *self, aclDataType *type)
{
    FIELD(self, *type, 0, ACL_BF16);
    require(self, sa_onnx_type_from_acl(*type) != 0);
}

static void shape(archive *self, sa_shape *item)
{
    keyword(self, "shape");
    FIELD(self, item->rank, 0, SA_MAX_RANK);
    ARRAY(self, item->dims, item->rank);
    SA_EACH_ITEM (self, i, item->rank)
        FIELD(self, item->dims[i], -1, INT64_MAX);
}

static void input(archive *self, sa_input *item)
{
    keyword(self, "input");
    string(self, &item->name);
    string(self, &item->engine_name);
    element_type(self, &item->type);
    FIELD(self, item->format, 0, ACL_FORMAT_NCDHW);
    shape(self, &item->shape);
    keyword(self, "ranges");
    ARRAY(self, item->ranges, item->shape.rank);
    SA_EACH_ITEM (self, i, item->shape.rank) {
        sa_bounds *range = &item->ranges[i];
        FIELD(self, range->low, 0, INT64_MAX);
        FIELD(self, range->high, -1, INT64_MAX);
        int64_t dim = item->shape.dims[i];
        require(self, dim < 0 || (range->low == dim && range->high == dim));
    }
}

static void output(archive *self, sa_output *item)
{
    keyword(self, "output");
    string(self, &item->name);
    string(self, &item->tensor_name);
    string(self, &item->engine_name);
    element_type(self, &item->type);
    ARRAY(self, item->shapes, sa_variant_count(self->signature));
    SA_EACH_ITEM (self, gear, sa_variant_count(self->signature))
        shape(self, &item->shapes[gear]);
}

static void write_op(archive *self, const sa_aipp_op *op)
{
    sa_buffer text = {0};
    sa_aipp_op_write(op, &text);
    write_string(self->out, sa_buffer_text(&text));
    self->out->failed |= text.failed;
    sa_buffer_free(&text);
}

static void read_op(archive *self, sa_aipp_op *op)
{
    char *text = NULL;
    sa_aipp_config config;
    string(self, &text);
    if (!reading(self) || !text)
        return;
    self->status = sa_aipp_config_parse(text, strlen(text), NULL, &config);
    if (!reading(self))
        return;
    require(self, config.count == 1 && !config.ops[0].input_name);
    if (reading(self))
        *op = config.ops[0];
    sa_aipp_config_free(&config);
}

static void gears(archive *self, sa_signature *all)
{
    keyword(self, "gears");
    FIELD(self, all->gear_kind, SA_GEARS_NONE, SA_GEARS_DIMS);
    FIELD(self, all->gear_count, 0, SA_MAX_GEARS);
    FIELD(self, all->gear_width, 0, SA_MAX_RANK);
    ARRAY(self, all->gears, all->gear_count * all->gear_width);
    SA_EACH_ITEM (self, i, all->gear_count * all->gear_width)
        FIELD(self, all->gears[i], 1, INT32_MAX);
    keyword(self, "listed");
    FIELD(self, all->listed_count, 0, (int64_t)all->input_count);
    ARRAY(self, all->listed, all->listed_count);
    SA_EACH_ITEM (self, i, all->listed_count)
        FIELD(self, all->listed[i], 0, (int64_t)all->input_count - 1);
}

static void bindings(archive *self, sa_signature *all)
{
    keyword(self, "attachments"); // The word is part of the file format.
    FIELD(self, all->binding_count, 0, (int64_t)all->input_count);
    ARRAY(self, all->bindings, all->binding_count);
    SA_EACH_ITEM (self, i, all->binding_count) {
        keyword(self, "aipp");
        FIELD(self, all->bindings[i].input, 0, (int64_t)all->input_count - 1);
        if (self->out)
            write_op(self, &all->bindings[i].op);
        else
            read_op(self, &all->bindings[i].op);
    }
}

static void target(archive *self, sa_chip_target *item)
{
    archive ahead = *self;
    if (self->out ? !item->soc : !sa_bytes_are(next_word(&ahead), "target"))
        return;
    keyword(self, "target");
    string(self, &item->soc);
    string(self, &item->mode);
    string(self, &item->kept);
}

static void whole(archive *self, sa_signature *all)
{
    keyword(self, "inputs");
    FIELD(self, all->input_count, 0, SA_MAX_TENSORS);
    ARRAY(self, all->inputs, all->input_count);
    SA_EACH_ITEM (self, i, all->input_count)
        input(self, &all->inputs[i]);
    gears(self, all);
    bindings(self, all);
    keyword(self, "outputs");
    FIELD(self, all->output_count, 1, SA_MAX_TENSORS);
    ARRAY(self, all->outputs, all->output_count);
    SA_EACH_ITEM (self, i, all->output_count)
        output(self, &all->outputs[i]);
    keyword(self, "end");
    target(self, &all->target);
}

void sa_signature_write(const sa_signature *self, sa_buffer *text)
{
    archive writer = {.signature = (sa_signature *)self, .out = text};
    whole(&writer, writer.signature);
}

aclError sa_signature_read(sa_bytes text, sa_signature **out_signature)
{
    archive reader = {.signature = sa_signature_new(), .rest = text};
    if (!reader.signature)
        return SA_NO_MEMORY;
    whole(&reader, reader.signature);
    aclError status = reading(&reader) ? sa_signature_complete(reader.signature) : reader.status;
    if (status == ACL_SUCCESS) {
        *out_signature = reader.signature;
        return status;
    }
    sa_release(reader.signature);
    return status == ACL_ERROR_INVALID_PARAM ? ACL_ERROR_GE_EXEC_MODEL_DATA_SIZE_INVALID : status;
}
