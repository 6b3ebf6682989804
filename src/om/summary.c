// A model's inputs and outputs in words, as atc prints them.

#include "base/text.h"
#include "om/signature.h"
#include "tensor/dtype.h"

static void put_heading(sa_buffer *text, const char *side, size_t index, const char *name)
{
    char printable[512];
    sa_buffer_printf(text, "%s %zu: %s\n", side, index,
                     sa_printable(printable, sizeof printable, name));
}

static void put_tensor(sa_buffer *text, const char *label, const sa_io_desc *io)
{
    sa_buffer_printf(text, "  %s%s [", label, sa_dtype_name(io->type));
    for (size_t i = 0; i < io->shape.rank; i++) {
        const char *comma = i > 0 ? ", " : "";
        if (io->shape.dims[i] < 0 && io->ranges && io->ranges[i].high >= 0)
            sa_buffer_printf(text, "%s%jd~%jd", comma, (intmax_t)io->ranges[i].low,
                             (intmax_t)io->ranges[i].high);
        else
            sa_buffer_printf(text, "%s%jd", comma, (intmax_t)io->shape.dims[i]);
    }
    sa_buffer_printf(text, "] %s, ", sa_layout_name(io->format));
    bool open = sa_dims_open(io->shape.dims, io->shape.rank);
    if (open && io->size == 0)
        sa_buffer_printf(text, "size known at run time");
    else
        sa_buffer_printf(text, "%s%zu bytes", open ? "at most " : "", io->size);
}

static void put_image(sa_buffer *text, const sa_signature *self, const sa_io_desc *io)
{
    const sa_input *input = &self->inputs[io->aipp->input];
    sa_io_desc tensor = sa_input_as_io(input);
    tensor.format = ACL_FORMAT_NCHW;
    put_tensor(text, "before AIPP: ", io);
    if (io->role == SA_ROLE_STATIC_IMAGE)
        sa_buffer_printf(text, " (static, %s)\n",
                         sa_aipp_format_name(io->aipp->settings->common.format));
    else
        sa_buffer_printf(text, " (dynamic, set by input %zu)\n", io->aipp->parameter_input);
    put_tensor(text, "after AIPP:  ", &tensor);
}

static void put_input(sa_buffer *text, const sa_signature *self, const sa_io_desc *io)
{
    if (io->role == SA_ROLE_STATIC_IMAGE || io->role == SA_ROLE_DYNAMIC_IMAGE)
        put_image(text, self, io);
    else
        put_tensor(text, "", io);
    if (io->role == SA_ROLE_GEAR)
        sa_buffer_printf(text, " (selects a gear of %s=%s)", sa_gear_flag(self->gear_kind),
                         sa_gears_text(self).text);
    else if (io->role == SA_ROLE_PARAMETERS)
        sa_buffer_printf(text, " (AIPP parameters of input %zu)", io->aipp->input);
    sa_buffer_printf(text, "\n");
}

void sa_signature_summarise(const sa_signature *self, sa_buffer *text)
{
    for (size_t i = 0; i < self->input_desc_count; i++) {
        put_heading(text, "input", i, self->input_descs[i].name);
        put_input(text, self, &self->input_descs[i]);
    }
    for (size_t i = 0; i < self->output_count; i++) {
        const sa_io_desc *io = &self->output_descs[i];
        put_heading(text, "output", i, io->name);
        put_tensor(text, "", io);
        sa_buffer_printf(text, "%s\n", self->gear_count ? " (in its largest gear)" : "");
    }
    char soc[128], mode[128];
    if (self->target.soc)
        sa_buffer_printf(text, "chip: %s, in the precision mode %s%s\n",
                         *self->target.soc ? sa_printable(soc, sizeof soc, self->target.soc)
                                           : "not named",
                         sa_printable(mode, sizeof mode, self->target.mode),
                         *self->target.kept ? " with kept nodes" : "");
}
