#include "nn/ops/window.h"

#include "nn/validate.h"

aclnnStatus sa_window_count(const sa_window *self, const sa_view *input, bool ceil_mode,
                            int64_t *out_count)
{
    if (self->input > SA_WINDOW_MOST || self->size < 1 || self->size > SA_WINDOW_MOST)
        return SA_NN_INVALID("%s has shape %s, and the kernel has a side of %" PRId64
                             "; each side must be from 1 to %d",
                             input->name, sa_view_shape(input).text, self->size, SA_WINDOW_MOST);
    const int64_t reach = (self->size - 1) * self->dilation + 1,
                  padded = self->input + self->before + self->after;
    const int64_t room = padded - reach + (ceil_mode ? self->stride - 1 : 0);
    if (room < 0 || self->input == 0)
        return SA_NN_INVALID(
            "%s has shape %s; a side of %" PRId64 ", or %" PRId64
            " with its padding, must not be empty and must hold the kernel, which spans %" PRId64,
            input->name, sa_view_shape(input).text, self->input, padded, reach);
    *out_count = room / self->stride + 1;
    *out_count -= ceil_mode && sa_window_position(self, *out_count - 1, 0) >= self->input;
    return ACLNN_SUCCESS;
}
