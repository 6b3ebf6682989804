// Which inputs of an ONNX operator decide the shape of its results by their content.
#pragma once

#include "onnx/wire.h"

// One bit for each input's position. All are set where any content may decide it.
uint32_t sa_shape_operands(sa_bytes op_type);
