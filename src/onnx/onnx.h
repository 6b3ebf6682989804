// What we use of the ONNX schema: the tags of fields, and the element types.
#pragma once

#include "acl/acl_mdl.h"
#include "onnx/wire.h"

// Protobuf's own limit on a message.
#define SA_MAX_MODEL_BYTES ((size_t)INT32_MAX)
enum { SA_MAX_NODES = 1 << 20, SA_MAX_TENSOR_USES = 1 << 23 };

enum {
    ONNX_MODEL_IR_VERSION = SA_NUMBER_TAG(1),
    ONNX_MODEL_PRODUCER_NAME = SA_BYTES_TAG(2),
    ONNX_MODEL_PRODUCER_VERSION = SA_BYTES_TAG(3),
    ONNX_MODEL_GRAPH = SA_BYTES_TAG(7),
    ONNX_MODEL_OPSET = SA_BYTES_TAG(8),
    ONNX_MODEL_METADATA = SA_BYTES_TAG(14),
    ONNX_MODEL_TRAINING = SA_BYTES_TAG(20),
    ONNX_MODEL_FUNCTION = SA_BYTES_TAG(25),

    ONNX_OPSET_DOMAIN = SA_BYTES_TAG(1),
    ONNX_OPSET_VERSION = SA_NUMBER_TAG(2),

    ONNX_ENTRY_KEY = SA_BYTES_TAG(1),
    ONNX_ENTRY_VALUE = SA_BYTES_TAG(2),

    ONNX_FUNCTION_NAME = SA_BYTES_TAG(1),
    ONNX_FUNCTION_INPUT = SA_BYTES_TAG(4),
    ONNX_FUNCTION_OUTPUT = SA_BYTES_TAG(5),
    ONNX_FUNCTION_NODE = SA_BYTES_TAG(7),
    ONNX_FUNCTION_DOMAIN = SA_BYTES_TAG(10),
    ONNX_FUNCTION_ATTRIBUTE = SA_BYTES_TAG(11),
    ONNX_FUNCTION_VALUE_INFO = SA_BYTES_TAG(12),
    ONNX_FUNCTION_OVERLOAD = SA_BYTES_TAG(13),

    ONNX_GRAPH_NODE = SA_BYTES_TAG(1),
    ONNX_GRAPH_INITIALIZER = SA_BYTES_TAG(5),
    ONNX_GRAPH_INPUT = SA_BYTES_TAG(11),
    ONNX_GRAPH_OUTPUT = SA_BYTES_TAG(12),
    ONNX_GRAPH_VALUE_INFO = SA_BYTES_TAG(13),
    ONNX_GRAPH_SPARSE_INITIALIZER = SA_BYTES_TAG(15),

    ONNX_NODE_INPUT = SA_BYTES_TAG(1),
    ONNX_NODE_OUTPUT = SA_BYTES_TAG(2),
    ONNX_NODE_NAME = SA_BYTES_TAG(3),
    ONNX_NODE_OP_TYPE = SA_BYTES_TAG(4),
    ONNX_NODE_ATTRIBUTE = SA_BYTES_TAG(5),
    ONNX_NODE_DOMAIN = SA_BYTES_TAG(7),
    ONNX_NODE_OVERLOAD = SA_BYTES_TAG(8),

    ONNX_ATTRIBUTE_NAME = SA_BYTES_TAG(1),
    ONNX_ATTRIBUTE_INT = SA_NUMBER_TAG(3),
    ONNX_ATTRIBUTE_TENSOR = SA_BYTES_TAG(5),
    ONNX_ATTRIBUTE_GRAPH = SA_BYTES_TAG(6),
    ONNX_ATTRIBUTE_TENSORS = SA_BYTES_TAG(10),
    ONNX_ATTRIBUTE_GRAPHS = SA_BYTES_TAG(11),
    ONNX_ATTRIBUTE_TYPE = SA_NUMBER_TAG(20),
    ONNX_ATTRIBUTE_SPARSE = SA_BYTES_TAG(22),
    ONNX_ATTRIBUTE_SPARSES = SA_BYTES_TAG(23),

    ONNX_TENSOR_TYPE = SA_NUMBER_TAG(2),
    ONNX_TENSOR_NAME = SA_BYTES_TAG(8),
    ONNX_TENSOR_RAW_DATA = SA_BYTES_TAG(9),
    ONNX_TENSOR_EXTERNAL_DATA = SA_BYTES_TAG(13),
    ONNX_TENSOR_LOCATION = SA_NUMBER_TAG(14),

    ONNX_SPARSE_VALUES = SA_BYTES_TAG(1),
    ONNX_SPARSE_INDICES = SA_BYTES_TAG(2),

    ONNX_VALUE_NAME = SA_BYTES_TAG(1),
    ONNX_VALUE_TYPE = SA_BYTES_TAG(2),
    ONNX_TYPE_TENSOR = SA_BYTES_TAG(1),
    ONNX_TYPE_SEQUENCE = SA_BYTES_TAG(4),
    ONNX_TYPE_OPTIONAL = SA_BYTES_TAG(9),
    ONNX_CONTAINER_ELEMENT = SA_BYTES_TAG(1),
    ONNX_TENSOR_TYPE_ELEMENT = SA_NUMBER_TAG(1),
    ONNX_TENSOR_TYPE_SHAPE = SA_BYTES_TAG(2),
    ONNX_SHAPE_DIM = SA_BYTES_TAG(1),
    ONNX_DIM_VALUE = SA_NUMBER_TAG(1),
    ONNX_DIM_PARAM = SA_BYTES_TAG(2),
};

// Lists of numbers may be packed or not, so these fields have two tags each.
enum { ONNX_TENSOR_DIMS_FIELD = 1, ONNX_SPARSE_DIMS_FIELD = 3 };

// These know only the types that a model's inputs and outputs may have. For others they give
// ACL_DT_UNDEFINED and 0.
aclDataType sa_onnx_type_to_acl(uint64_t type);
int sa_onnx_type_from_acl(aclDataType type);
// As ONNX's documents spell any TensorProto.DataType, such as "bfloat16".
const char *sa_onnx_type_name(uint64_t type);
#define SA_ONNX_TYPE_RULE                                                                        \
    "has an unsupported type; it must be a tensor of booleans, of integers of 8 to 64 bits, or " \
    "of float16, bfloat16, float or double"

typedef struct sa_onnx_dims {
    size_t rank; // It may be more than `at` holds.
    int64_t at[ACL_MAX_DIM_CNT];
} sa_onnx_dims;

sa_onnx_dims sa_onnx_read_dims(sa_bytes message, unsigned field);
// What such a tensor takes as raw data: -1 for strings and unknown types, INT64_MAX if too much.
int64_t sa_onnx_dense_bytes(uint64_t type, const sa_onnx_dims *dims);
// The same for a TensorProto's own type and dims.
int64_t sa_onnx_tensor_bytes(sa_bytes tensor);

// Whether a TensorProto is large weights, whose content inference does not read.
bool sa_onnx_is_bulk(sa_bytes tensor);

static inline bool sa_onnx_domain_is_standard(sa_bytes domain)
{
    return domain.size == 0 || sa_bytes_are(domain, "ai.onnx");
}

// The tensor type of a ValueInfoProto. Its data is NULL for any other type, or none.
static inline sa_bytes sa_onnx_tensor_type(sa_bytes value_info)
{
    return sa_wire_find(sa_wire_find(value_info, ONNX_VALUE_TYPE), ONNX_TYPE_TENSOR);
}

// Holds a model against the limits, looking at no tensor's data. External weights must lie beside
// `path`; with a NULL path they are refused. Bytes that are no ONNX model give
// ACL_ERROR_GE_EXEC_MODEL_DATA_SIZE_INVALID.
aclError sa_onnx_check(sa_bytes model, const char *path);

typedef struct sa_gathering {
    const char *path; // Of the model's file, or NULL.
    // An input's shape is not the one that the file states, so those in bodies cannot be trusted.
    bool opens_bodies;
    sa_buffer *files; // Gets the path of each file of weights, followed by a zero byte.
} sa_gathering;

// Appends a copy of a checked model that needs no other file, and states no shape that an
// overridden input would make stale.
aclError sa_onnx_gather(sa_bytes model, const sa_gathering *how, sa_buffer *out);
