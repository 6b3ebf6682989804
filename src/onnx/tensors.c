// The types and sizes of ONNX tensors.

#include <limits.h>

#include "base/arith.h"
#include "onnx/onnx.h"

// Indexed by TensorProto.DataType.
static const aclDataType types[] = {
    ACL_DT_UNDEFINED, ACL_FLOAT,  ACL_UINT8,        ACL_INT8,         ACL_UINT16,  ACL_INT16,
    ACL_INT32,        ACL_INT64,  ACL_DT_UNDEFINED, ACL_BOOL,         ACL_FLOAT16, ACL_DOUBLE,
    ACL_UINT32,       ACL_UINT64, ACL_DT_UNDEFINED, ACL_DT_UNDEFINED, ACL_BF16,
};

aclDataType sa_onnx_type_to_acl(uint64_t type)
{
    return type < SA_COUNT(types) ? types[type] : ACL_DT_UNDEFINED;
}

int sa_onnx_type_from_acl(aclDataType type)
{
    for (size_t i = 0; i < SA_COUNT(types); i++)
        if (types[i] == type)
            return (int)i;
    return 0;
}

const char *sa_onnx_type_name(uint64_t type)
{
    static const char *const names[] = {
        "no tensor",      "float",    "uint8",        "int8",           "uint16",
        "int16",          "int32",    "int64",        "string",         "bool",
        "float16",        "double",   "uint32",       "uint64",         "complex64",
        "complex128",     "bfloat16", "float8e4m3fn", "float8e4m3fnuz", "float8e5m2",
        "float8e5m2fnuz", "uint4",    "int4",         "float4e2m1",     "float8e8m0",
        "uint2",          "int2"};
    return type < SA_COUNT(names) ? names[type] : "an unknown type";
}

// What an element takes in raw data; 0 for strings and unknown types.
static unsigned bits_of(uint64_t type)
{
    // From 17 on come four 8-bit floats, three 4-bit types, E8M0, and two 2-bit integers.
    static const uint8_t bits[] = {0,  32,  8,  8, 16, 16, 32, 64, 0, 8, 16, 64, 32, 64,
                                   64, 128, 16, 8, 8,  8,  8,  4,  4, 4, 8,  2,  2};
    return type < SA_COUNT(bits) ? bits[type] : 0;
}

static void add_dim(sa_onnx_dims *dims, uint64_t dim)
{
    if (dims->rank < SA_COUNT(dims->at))
        dims->at[dims->rank] = (int64_t)dim;
    dims->rank++;
}

sa_onnx_dims sa_onnx_read_dims(sa_bytes message, unsigned field)
{
    sa_onnx_dims dims = {0};
    for (sa_wire wire = {.rest = message}; sa_wire_next(&wire);) {
        if (wire.tag == SA_NUMBER_TAG(field))
            add_dim(&dims, wire.number);
        for (uint64_t dim;
             wire.tag == SA_BYTES_TAG(field) && sa_wire_read_varint(&wire.content, &dim);)
            add_dim(&dims, dim);
    }
    return dims;
}

int64_t sa_onnx_dense_bytes(uint64_t type, const sa_onnx_dims *dims)
{
    size_t bits = bits_of(type);
    if (bits == 0)
        return -1;
    bool fits = dims->rank <= SA_COUNT(dims->at);
    for (size_t i = 0; fits && i < dims->rank; i++)
        fits = sa_size_mul(bits, (size_t)dims->at[i], &bits);
    return fits ? (int64_t)sa_div_up(bits, CHAR_BIT) : INT64_MAX;
}

int64_t sa_onnx_tensor_bytes(sa_bytes tensor)
{
    sa_onnx_dims dims = sa_onnx_read_dims(tensor, ONNX_TENSOR_DIMS_FIELD);
    return sa_onnx_dense_bytes(sa_wire_find_number(tensor, ONNX_TENSOR_TYPE), &dims);
}

// Inference reads the content of small tensors, such as axes, and of no long ones but INT64.
enum { LEAST_WITHHELD_BYTES = 16 << 10 };

// Weights of a wrong size are left for the engine to refuse.
bool sa_onnx_is_bulk(sa_bytes tensor)
{
    size_t size = sa_wire_find(tensor, ONNX_TENSOR_RAW_DATA).size;
    aclDataType type = sa_onnx_type_to_acl(sa_wire_find_number(tensor, ONNX_TENSOR_TYPE));
    return size >= LEAST_WITHHELD_BYTES && type != ACL_DT_UNDEFINED && type != ACL_INT64 &&
           (int64_t)size == sa_onnx_tensor_bytes(tensor);
}
