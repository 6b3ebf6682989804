// A model's inputs and outputs in words, as atc prints them.

#include "base/dtype.h"
#include "base/text.h"
#include "model/signature.h"

static void put_heading(sa_buffer *text, const char *side, size_t index, const char *name)
{
    char printable[512];
    sa_buffer_printf(text, "%s %zu: %s\n", side, index,
                     sa_printable(printable, sizeof printable, name));
}

static void put_tensor(sa_buffer *text, const char *label, const sa_port *port)
{
    sa_buffer_printf(text, "  %s%s [", label, sa_dtype_name(port->type));
    for (size_t i = 0; i < port->shape.rank; i++) {
        const char *comma = i > 0 ? ", " : "";
        if (port->shape.dims[i] < 0 && port->ranges && port->ranges[i].high >= 0)
            sa_buffer_printf(text, "%s%jd~%jd", comma, (intmax_t)port->ranges[i].low,
                             (intmax_t)port->ranges[i].high);
        else
            sa_buffer_printf(text, "%s%jd", comma, (intmax_t)port->shape.dims[i]);
    }
    sa_buffer_printf(text, "] %s, ", sa_layout_name(port->format));
    bool open = sa_dims_open(port->shape.dims, port->shape.rank);
    if (open && port->size == 0)
        sa_buffer_printf(text, "size known at run time");
    else
        sa_buffer_printf(text, "%s%zu bytes", open ? "at most " : "", port->size);
}

static void put_image(sa_buffer *text, const sa_signature *self, const sa_port *port)
{
    const sa_input *input = &self->inputs[port->aipp->input];
    sa_port tensor = sa_input_as_port(input);
    tensor.format = ACL_FORMAT_NCHW;
    put_tensor(text, "before AIPP: ", port);
    if (port->role == SA_ROLE_STATIC_IMAGE)
        sa_buffer_printf(text, " (static, %s)\n",
                         sa_aipp_format_name(port->aipp->settings->common.format));
    else
        sa_buffer_printf(text, " (dynamic, set by input %zu)\n", port->aipp->parameter_port);
    put_tensor(text, "after AIPP:  ", &tensor);
}

static void put_input(sa_buffer *text, const sa_signature *self, const sa_port *port)
{
    if (port->role == SA_ROLE_STATIC_IMAGE || port->role == SA_ROLE_DYNAMIC_IMAGE)
        put_image(text, self, port);
    else
        put_tensor(text, "", port);
    if (port->role == SA_ROLE_GEAR)
        sa_buffer_printf(text, " (selects a gear of %s=%s)", sa_gear_flag(self->gear_kind),
                         sa_gears_text(self).text);
    else if (port->role == SA_ROLE_PARAMETERS)
        sa_buffer_printf(text, " (AIPP parameters of input %zu)", port->aipp->input);
    sa_buffer_printf(text, "\n");
}

void sa_signature_summarise(const sa_signature *self, sa_buffer *text)
{
    for (size_t i = 0; i < self->input_port_count; i++) {
        put_heading(text, "input", i, self->input_ports[i].name);
        put_input(text, self, &self->input_ports[i]);
    }
    for (size_t i = 0; i < self->output_count; i++) {
        const sa_port *port = &self->output_ports[i];
        put_heading(text, "output", i, port->name);
        put_tensor(text, "", port);
        sa_buffer_printf(text, "%s\n", self->gear_count ? " (in its largest gear)" : "");
    }
}
