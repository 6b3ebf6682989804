// On x86 CPUs without VNNI, the engine multiplies UINT8 by INT8 with an instruction that saturates
// each pair of products at 16 bits. Its UINT8 by UINT8 kernels are exact, and adding one number to
// an operand and to its zero point changes no result.
#pragma once

#include "acl/acl_base.h"
#include "onnx/wire.h"

// Writes a copy of a checked model in which such operands are UINT8. If there are none, `out`
// stays empty.
aclError sa_onnx_unsign_products(sa_bytes model, sa_buffer *out);
