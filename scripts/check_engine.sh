#!/bin/sh
# Holds src/engine/ort_api.h against ONNX Runtime's own header, which its wheel does not have.
set -eu
cd "$(dirname "$0")/.."
# The table only grows, so any header from our API version on will do.
version=1.24
scripts/need.sh conda onnxruntime --no-deps "onnxruntime-cpp=$version"
header=$(find .deps/conda/onnxruntime/include -name onnxruntime_c_api.h | head -n 1)

cc -std=c11 -Wall -Werror -fsyntax-only -Isrc -isystem "$(dirname "$header")" -x c - <<'END'
#include <onnxruntime_c_api.h>

#include "engine/ort_api.h"

#define SAME_MEMBER(theirs, ours, name) \
    __builtin_types_compatible_p(__typeof__(((theirs *)0)->name), __typeof__(((ours *)0)->name))

#define FUNCTION(position, name, ...)                                                      \
    _Static_assert(offsetof(OrtApi, name) == position * sizeof(void *), #name " has moved"); \
    _Static_assert(SAME_MEMBER(OrtApi, sa_ort_functions, name), #name " has another type");
SA_ORT_FUNCTIONS(FUNCTION)

#define CONSTANT(name, value) _Static_assert(name == value, #name " has another value");
SA_ORT_CONSTANTS(CONSTANT)

#define BASE(name)                                                                \
    _Static_assert(offsetof(OrtApiBase, name) == offsetof(sa_ort_base, name) &&   \
                   SAME_MEMBER(OrtApiBase, sa_ort_base, name), #name " differs");
BASE(GetApi) BASE(GetVersionString)

#define OP(name) \
    _Static_assert(offsetof(OrtCustomOp, name) == offsetof(sa_ort_custom_op, name), #name " has moved");
OP(CreateKernel) OP(GetName) OP(GetExecutionProviderType) OP(GetInputType) OP(GetInputTypeCount)
OP(GetOutputType) OP(GetOutputTypeCount) OP(KernelCompute) OP(KernelDestroy)
OP(GetInputCharacteristic) OP(GetOutputCharacteristic)

// Without this header, we declare each of these as an int.
#define ENUM(name) _Static_assert(sizeof(name) == sizeof(int), #name " is no int");
ENUM(GraphOptimizationLevel) ENUM(ONNXTensorElementDataType) ENUM(OrtAllocatorType)
ENUM(ExecutionMode) ENUM(OrtErrorCode) ENUM(OrtLoggingLevel) ENUM(OrtMemType)
END
echo "src/engine/ort_api.h agrees with ONNX Runtime $version"
