// NumPy's .npy files, of plain numbers. BF16 is stored as ml_dtypes does: as two opaque bytes.
#pragma once

#include "acl/acl_base.h"
#include "base/buffer.h"

enum { SA_NPY_MAX_RANK = 64, SA_NPY_MAX_HEADER = 65535 };

typedef struct sa_npy {
    aclDataType type;
    size_t rank;
    int64_t dims[SA_NPY_MAX_RANK];
    const uint8_t *data; // Within the file's bytes, at any alignment.
    size_t size;
    bool fortran_order, big_endian;
} sa_npy;

// Whether the bytes start as a .npy file does.
bool sa_npy_recognise(const void *bytes, size_t size);

// Checks untrusted bytes, and allocates nothing. Fails with ACL_ERROR_INVALID_PARAM and a message.
aclError sa_npy_parse(const void *bytes, size_t size, sa_npy *out_array);
// Writes the array's `size` bytes, row-major and little-endian.
void sa_npy_copy(const sa_npy *array, void *out);

// Writes a dense row-major tensor as a file, whole or not at all. Failures leave a message.
aclError sa_npy_save(const char *path, aclDataType type, const int64_t *dims, size_t rank,
                     const void *data);

// NumPy's name for the type, such as "float32", or NULL if no file can hold it.
const char *sa_npy_type_name(aclDataType type);
