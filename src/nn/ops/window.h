// A window that slides along one spatial dimension, as in convolution and pooling.
#pragma once

#include "nn/operator.h"

// Attributes are at most this, so that positions cannot overflow.
enum { SA_WINDOW_MOST = INT32_MAX };

typedef struct sa_window {
    int64_t input; // The length of that dimension.
    int64_t size, stride, dilation, before, after;
} sa_window;

// Value `index` of an array, where a single value serves all dimensions and none gives `otherwise`.
static inline int64_t sa_window_value(const sa_array *array, size_t index, int64_t otherwise)
{
    return array->count == 0 ? otherwise : array->values[array->count == 1 ? 0 : index];
}

// The position in the input of element `tap` of window number `index`. It may lie in the padding.
static inline int64_t sa_window_position(const sa_window *self, int64_t index, int64_t tap)
{
    return index * self->stride - self->before + tap * self->dilation;
}

// Gives the number of windows, and refuses an input that is too short for one.
aclnnStatus sa_window_count(const sa_window *self, const sa_view *input, bool ceil_mode,
                            int64_t *out_count);
