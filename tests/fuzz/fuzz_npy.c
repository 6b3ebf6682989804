// A .npy file.
#include <stdlib.h>

#include "fuzz.h"
#include "tensor/dtype.h"
#include "tensor/npy.h"

// Where a byte of the row-major, little-endian array lies in the file's data.
static size_t stored_at(const sa_npy *array, size_t offset)
{
    size_t width = sa_dtype_size(array->type), element = offset / width, byte = offset % width;
    if (array->fortran_order) {
        size_t rest = element;
        element = 0;
        for (size_t axis = array->rank; axis-- > 0; rest /= (size_t)array->dims[axis])
            element = element * (size_t)array->dims[axis] + rest % (size_t)array->dims[axis];
    }
    return element * width + (array->big_endian ? width - 1 - byte : byte);
}

bool fuzz(sa_bytes input)
{
    sa_npy array;
    if (sa_npy_parse(input.data, input.size, &array) != ACL_SUCCESS)
        return false;
    assert(sa_npy_recognise(input.data, input.size));
    assert(array.data + array.size == input.data + input.size);
    uint8_t *copy = exact_copy((sa_bytes){input.data, array.size});
    sa_npy_copy(&array, copy);
    for (size_t i = 0; i < array.size; i++)
        assert(copy[i] == array.data[stored_at(&array, i)]);
    free(copy);
    return true;
}
