#include "om/review.h"

#include "aipp/review.h"
#include "base/settings.h"

void sa_review_static_aipp(const sa_signature *self, sa_buffer *remarks)
{
    for (size_t i = 0; i < self->binding_count; i++) {
        const sa_input *input = &self->inputs[self->bindings[i].input];
        const sa_aipp_tensor tensor = {NULL, input->type, 1,
                                       (size_t)input->shape.dims[sa_input_axes(input).c]};
        if (self->bindings[i].op.mode == SA_AIPP_STATIC)
            sa_aipp_review(self->bindings[i].settings, &tensor, remarks);
    }
}

void sa_review_for_chip(const sa_signature *self, sa_family family, sa_buffer *remarks,
                        sa_buffer *doubts)
{
    if (family == SA_FAMILY_UNKNOWN)
        return;
    for (size_t i = 0; i < self->binding_count; i++) {
        if (self->bindings[i].op.mode == SA_AIPP_STATIC)
            sa_aipp_review_for_chips(self->bindings[i].settings, remarks);
        else if (family == SA_FAMILY_950)
            sa_buffer_printf(
                remarks,
                "the model has dynamic AIPP, which an Ascend 950 lacks; use static AIPP\n");
    }
    if (self->ranged && family == SA_FAMILY_310)
        sa_buffer_printf(remarks, "the model has a shape range, which an Ascend310 refuses; use "
                                  "gears, or a fixed shape\n");
    if (self->ranged && family == SA_FAMILY_310B)
        sa_buffer_printf(doubts,
                         "the model has a shape range, which a 310B takes only from CANN 9.2 on\n");
}

sa_family sa_recorded_family(const sa_signature *self)
{
    return self->target.soc ? sa_chip_family(self->target.soc) : SA_FAMILY_UNKNOWN;
}

sa_family sa_named_family(const sa_signature *self)
{
    return sa_settings_get()->chip_selected ? sa_settings_get()->family : sa_recorded_family(self);
}
