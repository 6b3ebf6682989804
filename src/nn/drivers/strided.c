#include "nn/drivers/strided.h"

#include <stdalign.h>
#include <string.h>

#include "base/arith.h"
#include "kernels/kernels.h"

const void *sa_load_run(aclDataType computed, void *buffer, aclDataType stored, const uint8_t *from,
                        size_t stride, size_t count)
{
    const size_t size = sa_dtype_size(stored);
    sa_convert_kernel *convert = sa_kernels_get()->map->convert;
    if (stride == 1 || count == 1) {
        if (stored == computed && (uintptr_t)from % size == 0)
            return from;
        convert(computed, buffer, stored, from, count);
        return buffer;
    }
    alignas(64) uint8_t tile[SA_TILE_BYTES];
    for (size_t done = 0, part; done < count; done += part) {
        part = sa_min(count - done, SA_TILE_BYTES / size);
        sa_copy_items(tile, size, from + done * stride * size, stride * size, part, size);
        convert(computed, (uint8_t *)buffer + done * sa_dtype_size(computed), stored, tile, part);
    }
    return buffer;
}

void sa_load_floats(float *out, aclDataType stored, const uint8_t *from, size_t stride,
                    size_t count)
{
    if (sa_load_run(ACL_FLOAT, out, stored, from, stride, count) != out)
        memcpy(out, from, count * sizeof *out);
}

void sa_store_floats(aclDataType stored, uint8_t *to, size_t stride, const float *values,
                     size_t count)
{
    sa_convert_kernel *convert = sa_kernels_get()->map->convert;
    if (stride == 1 || count == 1) {
        convert(stored, to, ACL_FLOAT, values, count);
        return;
    }
    const size_t size = sa_dtype_size(stored);
    alignas(64) uint8_t tile[SA_TILE_BYTES];
    for (size_t done = 0, part; done < count; done += part) {
        part = sa_min(count - done, SA_TILE_BYTES / size);
        convert(stored, tile, ACL_FLOAT, values + done, part);
        sa_copy_items(to + done * stride * size, stride * size, tile, size, part, size);
    }
}

int64_t sa_load_index(aclDataType stored, const uint8_t *from, size_t stride, size_t index)
{
    int64_t wide;
    int32_t narrow;
    if (stored == ACL_INT64)
        return *(int64_t *)memcpy(&wide, from + index * stride * sizeof wide, sizeof wide);
    return *(int32_t *)memcpy(&narrow, from + index * stride * sizeof narrow, sizeof narrow);
}

void sa_op_iterate(sa_iterator *iterator, const sa_op_run *run, const sa_operand *operand,
                   size_t element, aclDataType computed)
{
    sa_iterator_init(iterator, operand, sa_op_data(run, operand->view), element, computed,
                     sa_kernels_get()->map->convert);
}
