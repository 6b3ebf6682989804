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
aclnnStatus sa_validate_format(const sa_view *view);

aclnnStatus sa_validate_same_rank(const sa_view *view, const sa_view *model);

// The view has the type and the shape of `model`.
aclnnStatus sa_validate_like(const sa_view *view, const sa_view *model);

// The view has the shape of `plain`, counting eight values to an INT32 if `packed`. An INT4 view
// also fills whole bytes, with no gaps.
aclnnStatus sa_validate_shape(const sa_view *view, const sa_view *plain, bool packed);

// No two elements are in the same place because of a stride of 0.
aclnnStatus sa_validate_writable(const sa_view *view);

// The axis is from -rank to rank - 1. Gives it counted from the front.
aclnnStatus sa_validate_axis(int64_t axis, const sa_view *view, size_t *out_axis);

// The output has this shape, but for dimensions of length 1, and gets exactly this one.
aclnnStatus sa_validate_output_shape(sa_view *output, size_t rank, const int64_t *dims);
// The output can hold a result of this type.
aclnnStatus sa_validate_result_type(const sa_view *output, aclDataType result);
