#include "tensor/npy.h"

#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/output_file.h"
#include "base/text.h"
#include "tensor/dtype.h"

#define REFUSE(...) SA_FAIL(ACL_ERROR_INVALID_PARAM, __VA_ARGS__)
#define MAGIC "\x93NUMPY"

enum { MAGIC_BYTES = 6, LENGTH_OFFSET = 8, HEADER_ALIGNMENT = 64 };

typedef struct element {
    aclDataType type;
    const char *code, *name;
} element;

static const element elements[] = {
    {ACL_FLOAT, "f4", "float32"}, {ACL_FLOAT16, "f2", "float16"}, {ACL_DOUBLE, "f8", "float64"},
    {ACL_INT8, "i1", "int8"},     {ACL_INT16, "i2", "int16"},     {ACL_INT32, "i4", "int32"},
    {ACL_INT64, "i8", "int64"},   {ACL_UINT8, "u1", "uint8"},     {ACL_UINT16, "u2", "uint16"},
    {ACL_UINT32, "u4", "uint32"}, {ACL_UINT64, "u8", "uint64"},   {ACL_BOOL, "b1", "bool"},
    {ACL_BF16, "V2", "bfloat16"},
};

static const element *element_of(aclDataType type)
{
    for (size_t i = 0; i < SA_COUNT(elements); i++)
        if (elements[i].type == type)
            return &elements[i];
    return NULL;
}

const char *sa_npy_type_name(aclDataType type)
{
    const element *found = element_of(type);
    return found ? found->name : NULL;
}

// As NumPy does, this refuses an empty array too if its other dims overflow.
static bool measure(aclDataType type, const int64_t *dims, size_t rank, size_t *out_size)
{
    size_t size = sa_dtype_size(type);
    bool empty = false;
    for (size_t i = 0; i < rank; i++) {
        empty |= dims[i] == 0;
        if (dims[i] < 0 || !sa_size_mul(size, sa_max((size_t)dims[i], 1), &size))
            return false;
    }
    *out_size = empty ? 0 : size;
    return size <= PTRDIFF_MAX;
}

// The header is the text of a Python dictionary.
typedef struct cursor {
    const char *at, *end;
} cursor;

static void skip_space(cursor *text)
{
    while (text->at < text->end && (*text->at == ' ' || *text->at == '\n' || *text->at == '\t'))
        text->at++;
}

static bool take(cursor *text, const char *word)
{
    skip_space(text);
    size_t length = strlen(word);
    if ((size_t)(text->end - text->at) < length || memcmp(text->at, word, length) != 0)
        return false;
    text->at += length;
    return true;
}

static bool take_string(cursor *text, char *out, size_t size)
{
    if (!take(text, "'") && !take(text, "\""))
        return false;
    const char *close = memchr(text->at, text->at[-1], (size_t)(text->end - text->at));
    size_t length = close ? (size_t)(close - text->at) : size;
    if (length >= size || memchr(text->at, 0, length))
        return false;
    memcpy(out, text->at, length);
    out[length] = '\0';
    text->at = close + 1;
    return true;
}

static bool take_dim(cursor *text, int64_t *out_dim)
{
    skip_space(text);
    const char *start = text->at;
    for (*out_dim = 0; text->at < text->end && *text->at >= '0' && *text->at <= '9'; text->at++)
        if (__builtin_mul_overflow(*out_dim, 10, out_dim) ||
            __builtin_add_overflow(*out_dim, *text->at - '0', out_dim))
            return false;
    if (text->at == start)
        return false;
    take(text, "L"); // Python 2 marked long integers.
    return true;
}

static aclError refuse_header(const char *part)
{
    return REFUSE("the .npy header is damaged: %s cannot be read. Save the array again", part);
}

static aclError read_type(cursor *text, sa_npy *array)
{
    char code[16];
    if (take(text, "["))
        return REFUSE("the array is structured; it must hold plain numbers");
    if (!take_string(text, code, sizeof code) || !code[0])
        return refuse_header("its descr");
    array->big_endian = code[0] == '>';
    const char *kind = code + (strchr("<>|=", code[0]) != NULL);
    for (size_t i = 0; i < SA_COUNT(elements); i++) {
        array->type = elements[i].type;
        if (strcmp(kind, elements[i].code) == 0)
            return ACL_SUCCESS;
    }
    return REFUSE("the array's dtype is '%s'; it must be bool, an integer type, float16, "
                  "bfloat16, float32 or float64",
                  code);
}

static aclError read_order(cursor *text, sa_npy *array)
{
    array->fortran_order = take(text, "True");
    if (!array->fortran_order && !take(text, "False"))
        return refuse_header("its fortran_order");
    return ACL_SUCCESS;
}

static aclError read_shape(cursor *text, sa_npy *array)
{
    if (!take(text, "("))
        return refuse_header("its shape");
    for (bool more = true; !take(text, ")"); more = take(text, ",")) {
        if (array->rank == SA_NPY_MAX_RANK)
            return REFUSE("the array has more than %d dims, which is the limit", SA_NPY_MAX_RANK);
        if (!more || !take_dim(text, &array->dims[array->rank++]))
            return refuse_header("its shape");
    }
    return ACL_SUCCESS;
}

static aclError read_dictionary(cursor *text, sa_npy *array)
{
    static const struct {
        const char *key;
        aclError (*read)(cursor *text, sa_npy *array);
    } entries[] = {{"descr", read_type}, {"fortran_order", read_order}, {"shape", read_shape}};
    bool seen[SA_COUNT(entries)] = {false};
    for (size_t count = 0; count < SA_COUNT(entries); count++) {
        char key[16];
        if (!take(text, count ? "," : "{") || !take_string(text, key, sizeof key) ||
            !take(text, ":"))
            return refuse_header("a key");
        size_t i = 0;
        while (i < SA_COUNT(entries) && strcmp(key, entries[i].key) != 0)
            i++;
        if (i == SA_COUNT(entries) || seen[i])
            return refuse_header("a key");
        seen[i] = true;
        SA_TRY(entries[i].read(text, array));
    }
    take(text, ",");
    bool closed = take(text, "}");
    skip_space(text);
    return closed && text->at == text->end ? ACL_SUCCESS : refuse_header("its end");
}

bool sa_npy_recognise(const void *bytes, size_t size)
{
    return size >= MAGIC_BYTES && memcmp(bytes, MAGIC, MAGIC_BYTES) == 0;
}

static aclError find_header(const uint8_t *file, size_t size, cursor *out_text)
{
    if (!sa_npy_recognise(file, size) || size < LENGTH_OFFSET + 4)
        return REFUSE("the %zu bytes are not a .npy file; write one with numpy.save", size);
    unsigned major = file[MAGIC_BYTES], minor = file[MAGIC_BYTES + 1];
    if (major < 1 || major > 3 || minor != 0)
        return REFUSE("the .npy version is %u.%u; it must be 1.0, 2.0 or 3.0", major, minor);
    size_t start = LENGTH_OFFSET + (major == 1 ? 2 : 4), length = 0;
    for (size_t i = start; i > LENGTH_OFFSET; i--)
        length = length << 8 | file[i - 1];
    if (length > size - start)
        return REFUSE("the .npy file is truncated: it ends within its header");
    if (length > SA_NPY_MAX_HEADER)
        return REFUSE("the .npy header has %zu bytes; the limit is %d", length, SA_NPY_MAX_HEADER);
    *out_text = (cursor){(const char *)file + start, (const char *)file + start + length};
    return ACL_SUCCESS;
}

aclError sa_npy_parse(const void *bytes, size_t size, sa_npy *out_array)
{
    sa_npy array = {0};
    cursor text;
    SA_TRY(find_header(bytes, size, &text));
    SA_TRY(read_dictionary(&text, &array));
    array.data = (const uint8_t *)text.end;
    size_t held = size - (size_t)(array.data - (const uint8_t *)bytes);
    sa_dims_text shape = sa_format_dims(array.dims, array.rank);
    if (!measure(array.type, array.dims, array.rank, &array.size))
        return REFUSE("the array has the shape %s, which no memory can hold", shape.text);
    if (array.size != held)
        return REFUSE("the .npy file has %zu bytes of data; %s %s takes %zu. Save the array again",
                      held, sa_npy_type_name(array.type), shape.text, array.size);
    *out_array = array;
    return ACL_SUCCESS;
}

// In Fortran's order the first index runs fastest. Dims of 1 are left out, as they would cost a
// step for each element.
static void copy_transposed(const sa_npy *array, size_t width, uint8_t *out)
{
    size_t lengths[SA_NPY_MAX_RANK], strides[SA_NPY_MAX_RANK], index[SA_NPY_MAX_RANK] = {0};
    size_t rank = 0, stride = width, offset = 0;
    for (size_t i = 0; i < array->rank; stride *= (size_t)array->dims[i++]) {
        lengths[rank] = (size_t)array->dims[i];
        strides[rank] = stride;
        rank += array->dims[i] > 1;
    }
    for (size_t done = 0; done < array->size; done += width) {
        memcpy(out + done, array->data + offset, width);
        for (size_t axis = rank; axis-- > 0; index[axis] = 0) {
            offset += strides[axis];
            if (++index[axis] < lengths[axis])
                break;
            offset -= strides[axis] * lengths[axis];
        }
    }
}

void sa_npy_copy(const sa_npy *array, void *out)
{
    uint8_t *bytes = out;
    size_t width = sa_dtype_size(array->type);
    if (array->fortran_order)
        copy_transposed(array, width, bytes);
    else if (array->size > 0)
        memcpy(bytes, array->data, array->size);
    for (size_t at = 0; array->big_endian && at < array->size; at += width) {
        for (size_t low = at, high = at + width - 1; low < high; low++, high--) {
            uint8_t byte = bytes[low];
            bytes[low] = bytes[high];
            bytes[high] = byte;
        }
    }
}

static void write_header(const element *kind, const int64_t *dims, size_t rank, sa_buffer *file)
{
    sa_buffer_append(file, MAGIC "\1\0\0", LENGTH_OFFSET + 2);
    sa_buffer_printf(file, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                     sa_dtype_size(kind->type) == 1 ? '|' : '<', kind->code);
    for (size_t i = 0; i < rank; i++)
        sa_buffer_printf(file, "%s%jd%s", i ? ", " : "", (intmax_t)dims[i], rank == 1 ? "," : "");
    sa_buffer_printf(file, "), }");
    sa_buffer_printf(file, "%*s", (int)(HEADER_ALIGNMENT - file->size % HEADER_ALIGNMENT), "\n");
    if (file->failed)
        return;
    size_t length = file->size - LENGTH_OFFSET - 2;
    file->data[LENGTH_OFFSET] = (uint8_t)length;
    file->data[LENGTH_OFFSET + 1] = (uint8_t)(length >> 8);
}

aclError sa_npy_save(const char *path, aclDataType type, const int64_t *dims, size_t rank,
                     const void *data)
{
    const element *kind = element_of(type);
    size_t size;
    if (!kind || rank > SA_NPY_MAX_RANK || !measure(type, dims, rank, &size))
        return REFUSE("cannot write \"%s\": a .npy file cannot hold %s %s", path,
                      sa_dtype_name(type), sa_format_dims(dims, rank).text);
    sa_buffer file = {0};
    write_header(kind, dims, rank, &file);
    sa_buffer_append(&file, data, size);
    return sa_file_save(path, &file);
}
