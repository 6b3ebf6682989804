#include "om/source.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "onnx/onnx.h"
#include "onnx/status.h"

aclError sa_model_source_read(const char *path, const char *argument, sa_model_source *out_source)
{
    uint8_t *data = NULL;
    size_t size = 0;
    // A model is read more than once, to describe it and to load it, which a pipe would not allow.
    struct stat file;
    bool is_stream = stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
    int error =
        is_stream ? SA_FILE_NOT_REGULAR : sa_file_read(path, SA_MAX_MODEL_BYTES, &data, &size);
    *out_source = (sa_model_source){{data, size}, path};
    if (error == EFBIG)
        return SA_DAMAGED("%s \"%s\" is too large; the limit is 2 GiB", argument, path);
    if (error == ENOMEM)
        return SA_NO_MEMORY_FOR("the model's file");
    if (error || size == 0)
        return SA_FAIL(ACL_ERROR_GE_EXEC_MODEL_PATH_INVALID, "cannot read %s \"%s\": %s", argument,
                       path, error ? sa_file_problem(error) : "The file is empty");
    return ACL_SUCCESS;
}
