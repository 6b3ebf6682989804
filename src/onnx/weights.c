#include "onnx/weights.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "onnx/onnx.h"
#include "onnx/status.h"

#define UNUSABLE(...) SA_FAIL(ACL_ERROR_GE_EXEC_MODEL_PATH_INVALID, __VA_ARGS__)

typedef struct place {
    sa_bytes name, location;
    int64_t offset, length; // A length of -1 is the rest of the file.
    char path[PATH_MAX];
} place;

static aclError read_place(sa_bytes tensor, place *at)
{
    at->name = sa_wire_find(tensor, ONNX_TENSOR_NAME);
    for (sa_wire wire = {.rest = tensor}; sa_wire_next(&wire);) {
        if (wire.tag != ONNX_TENSOR_EXTERNAL_DATA)
            continue;
        sa_bytes key = sa_wire_find(wire.content, ONNX_ENTRY_KEY);
        sa_bytes value = sa_wire_find(wire.content, ONNX_ENTRY_VALUE);
        if (sa_bytes_are(key, "location"))
            at->location = value;
        else if ((sa_bytes_are(key, "offset") && !sa_bytes_to_number(value, &at->offset)) ||
                 (sa_bytes_are(key, "length") && !sa_bytes_to_number(value, &at->length)))
            return SA_DAMAGED("the weights \"%.*s\" have the %.*s \"%.*s\"; it must be a number",
                              SA_BYTES_TEXT(at->name), SA_BYTES_TEXT(key), SA_BYTES_TEXT(value));
    }
    if (at->length == 0) // As in the onnx package, that is the same as none.
        at->length = sa_onnx_tensor_bytes(tensor);
    return ACL_SUCCESS;
}

static bool stays_in_folder(sa_bytes location)
{
    if (location.size == 0 || location.data[0] == '/' || memchr(location.data, 0, location.size))
        return false;
    for (size_t start = 0, end = 0; end <= location.size; end++) {
        if (end < location.size && location.data[end] != '/')
            continue;
        if (sa_bytes_are((sa_bytes){location.data + start, end - start}, ".."))
            return false;
        start = end + 1;
    }
    return true;
}

static bool lies_in_folder_of(const char *real_path, const char *beside)
{
    char folder[PATH_MAX], real[PATH_MAX];
    const char *slash = strrchr(beside, '/');
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash - beside) + 1 : 0, beside);
    if (!realpath(folder, real))
        return false;
    size_t length = strlen(real);
    return strncmp(real_path, real, length) == 0 &&
           (length == 1 || real_path[length] == '/' || !real_path[length]);
}

// A model could otherwise copy any file into the .om. In a model hub's cache the model and its
// weights are both links into one folder, so that folder counts too.
static aclError check_links(const place *at, const char *model_path)
{
    char real[PATH_MAX], real_model[PATH_MAX];
    if (!realpath(at->path, real) || lies_in_folder_of(real, model_path) ||
        (realpath(model_path, real_model) && lies_in_folder_of(real, real_model)))
        return ACL_SUCCESS; // Opening it says why a file is missing.
    return UNUSABLE(
        "the weights \"%.*s\" have the location \"%.*s\", which a link leads out of the "
        "model's folder, to \"%s\"; copy the file beside the model",
        SA_BYTES_TEXT(at->name), SA_BYTES_TEXT(at->location), real);
}

static aclError find_path(place *at, const char *model_path)
{
    if (!model_path)
        return UNUSABLE("the weights \"%.*s\" are in the file \"%.*s\", which a model in memory "
                        "cannot reach; load the model from its file, or convert it with atc",
                        SA_BYTES_TEXT(at->name), SA_BYTES_TEXT(at->location));
    const char *slash = strrchr(model_path, '/');
    int folder_length = slash ? (int)(slash - model_path) + 1 : 0;
    if (!stays_in_folder(at->location) ||
        snprintf(at->path, sizeof at->path, "%.*s%.*s", folder_length, model_path,
                 SA_BYTES_TEXT(at->location)) >= PATH_MAX)
        return UNUSABLE("the weights \"%.*s\" have the location \"%.*s\"; it must be a relative "
                        "path inside the model's folder, with no \"..\"",
                        SA_BYTES_TEXT(at->name), SA_BYTES_TEXT(at->location));
    return ACL_SUCCESS;
}

static aclError unreadable(const place *at, int error)
{
    return UNUSABLE("cannot read the weights \"%.*s\" from \"%s\": %s", SA_BYTES_TEXT(at->name),
                    at->path, sa_file_problem(error));
}

static aclError read_range(int descriptor, int64_t file_size, place *at, sa_buffer *out)
{
    if (at->length < 0)
        at->length = file_size > at->offset ? file_size - at->offset : 0;
    if (at->offset > file_size || at->length > file_size - at->offset)
        return SA_DAMAGED("the weights \"%.*s\" are %jd bytes at offset %jd of \"%s\", but that "
                          "file has only %jd",
                          SA_BYTES_TEXT(at->name), (intmax_t)at->length, (intmax_t)at->offset,
                          at->path, (intmax_t)file_size);
    uint8_t *data = sa_buffer_extend(out, (size_t)at->length);
    int error =
        data ? sa_file_read_at(descriptor, (size_t)at->offset, data, (size_t)at->length) : 0;
    return error ? unreadable(at, error) : ACL_SUCCESS;
}

aclError sa_weights_read(sa_bytes tensor, const char *model_path, sa_buffer *out, sa_buffer *files,
                         size_t *out_size)
{
    place at = {0};
    SA_TRY(read_place(tensor, &at));
    SA_TRY(find_path(&at, model_path));
    SA_TRY(check_links(&at, model_path));
    sa_buffer_append(files, at.path, strlen(at.path) + 1);
    size_t file_size;
    int descriptor, error = sa_file_open(at.path, &descriptor, &file_size);
    if (error)
        return unreadable(&at, error);
    aclError status = read_range(descriptor, (int64_t)file_size, &at, out);
    close(descriptor);
    *out_size = (size_t)at.length;
    return status;
}
