// The phase-1 rules that operators share. Each gives ACLNN_ERR_PARAM_INVALID with a message. Those
// that take one view pass an optional tensor that was not given.
#pragma once

#include <inttypes.h>

#include "base/chip.h"
#include "nn/operator.h"

#define SA_NN_INVALID(...) SA_FAIL(ACLNN_ERR_PARAM_INVALID, __VA_ARGS__)

// The chips that have all that an operator offers but the 8-bit floats, and those that quantise.
enum {
    SA_FULL_CHIPS = SA_FAMILY_950 | SA_FAMILY_A3 | SA_FAMILY_A2,
    SA_QUANTISING_CHIPS = SA_FULL_CHIPS | SA_FAMILY_310P,
};

// The selected chip is of one of the families that have `feature`.
aclnnStatus sa_validate_chip(unsigned families, const char *feature);

// The type is one of `types`, and the chip has it. `when` ends the message, and may be "".
aclnnStatus sa_validate_type(const sa_view *view, uint64_t types, const char *when);
aclnnStatus sa_validate_scalar_type(const char *name, aclDataType type, uint64_t types);

// The attribute is one of `types`, and is the type of `output`.
aclnnStatus sa_validate_output_type(const char *attribute, int64_t type, uint64_t types,
                                    const sa_view *output);

aclnnStatus sa_validate_rank(const sa_view *view, size_t least, size_t most);
// The format is ND, or one that counts as ND.
aclnnStatus sa_validate_format(const sa_view *view, bool takes_nz);

aclnnStatus sa_validate_same_rank(const sa_view *view, const sa_view *model);

// The view has the type and the shape of `model`.
aclnnStatus sa_validate_like(const sa_view *view, const sa_view *model);

// The view has the shape of `plain`, counting eight values to an INT32 if `packed`. An INT4 view
// also fills whole bytes, with no gaps.
aclnnStatus sa_validate_shape(const sa_view *view, const sa_view *plain, bool packed);

// No two elements are in the same place because of a stride of 0.
aclnnStatus sa_validate_writable(const sa_view *view);

// The axis is from -rank to rank - 1. Gives it counted from the front.
aclnnStatus sa_validate_axis(const char *name, int64_t axis, const sa_view *view, size_t *out_axis);
// The same for argument number `index`. As in PyTorch, a view of rank 0 is first given rank 1.
aclnnStatus sa_validate_dim(const sa_plan *plan, size_t index, sa_view *view, size_t *out_axis);

// It is an array of different axes of the view.
aclnnStatus sa_validate_axes(const sa_plan *plan, size_t index, const sa_view *view,
                             size_t out_axes[SA_MAX_VIEW_RANK]);

// Argument number `index` is an integer from `least` to `most`.
aclnnStatus sa_validate_integer(const sa_plan *plan, size_t index, int64_t least, int64_t most);
// It is an array whose length is one of the bits of `lengths`, and whose values are in that range.
aclnnStatus sa_validate_array(const sa_plan *plan, size_t index, uint64_t lengths, int64_t least,
                              int64_t most);
#define SA_ANY_LENGTH UINT64_MAX
#define SA_LENGTH(length) (UINT64_C(1) << (length))
#define SA_LENGTHS(least, most) (2 * SA_LENGTH(most) - SA_LENGTH(least))
// It is a cubeMathType.
aclnnStatus sa_validate_math_type(const sa_plan *plan, size_t index);

aclnnStatus sa_validate_same_type(const sa_view *view, const sa_view *model);
// The view broadcasts to the shape of `model`.
aclnnStatus sa_validate_broadcasts(const sa_view *view, const sa_view *model);

// The view has this shape, but for dimensions of length 1, and gets exactly this one.
aclnnStatus sa_validate_output_shape(sa_view *output, size_t rank, const int64_t *dims);
// The output can hold a result of this type.
aclnnStatus sa_validate_result_type(const sa_view *output, aclDataType result);
// The types are equal, or both are of SA_NUMBER_TYPES.
aclnnStatus sa_validate_converts(const sa_view *from, const sa_view *to);
// The format is not NHWC or NDHWC.
aclnnStatus sa_validate_channels_first(const sa_view *view);
// Broadcasts all but the last two dimensions of two stacks of matrices with each other.
aclnnStatus sa_validate_batches(sa_view *a, sa_view *b);
