#include "om/source.h"

#include <errno.h>

#include "base/file.h"
#include "base/resource.h"
#include "om/om.h"
#include "onnx/onnx.h"
#include "onnx/parts.h"
#include "onnx/status.h"

enum { LEAST_SKIPPED = 64 << 10, LONGEST_FIELD_HEAD = 20 };

// Reads a message but for its large bulk. It stops at damage, as every later walk does, and leaves
// out what lies too deep, since that is refused unseen.
static void read_outline(sa_lazy_file *file, sa_bytes message, sa_part parent, unsigned depth)
{
    sa_wire wire = {.rest = message};
    size_t next = (size_t)(message.data - file->data);
    while (sa_lazy_reach(file, next + LONGEST_FIELD_HEAD) == 0 && sa_wire_next(&wire)) {
        next += wire.whole.size;
        sa_part child =
            wire.whole.size < LEAST_SKIPPED ? SA_PART_PLAIN : sa_part_of_field(parent, wire.tag);
        if (child == SA_PART_PLAIN)
            continue;
        if (child == SA_PART_BULK || child == SA_PART_DROPPED || depth == SA_MAX_MESSAGE_DEPTH)
            sa_lazy_skip_to(file, next);
        else
            read_outline(file, wire.content, child, depth + 1);
    }
}

static aclError explain(const sa_model_source *source, int error)
{
    if (error == EFBIG)
        return SA_DAMAGED("%s \"%s\" is too large; the limit is 2 GiB", source->argument,
                          source->path);
    if (error == ENOMEM)
        return SA_NO_MEMORY_FOR("the model's file");
    if (!error && source->bytes.size > 0)
        return ACL_SUCCESS;
    return SA_FAIL(ACL_ERROR_GE_EXEC_MODEL_PATH_INVALID, "cannot read %s \"%s\": %s",
                   source->argument, source->path,
                   error ? sa_file_problem(error) : "The file is empty");
}

aclError sa_model_source_open(const char *path, const char *argument, sa_model_source *out_source)
{
    *out_source = (sa_model_source){.path = path, .argument = argument};
    sa_lazy_file *file = &out_source->file;
    sa_lazy_open(path, SA_MAX_MODEL_BYTES, file);
    if (sa_lazy_reach(file, LONGEST_FIELD_HEAD) == 0) {
        out_source->bytes = (sa_bytes){file->data, file->size};
        if (sa_om_recognise(out_source->bytes) != SA_VENDOR_OM)
            read_outline(file, out_source->bytes, SA_PART_MODEL, 0);
    }
    return explain(out_source, sa_lazy_reach(file, 0));
}

aclError sa_model_source_complete(sa_model_source *source)
{
    int error = sa_lazy_finish(&source->file);
    return error ? explain(source, error) : ACL_SUCCESS;
}

void sa_model_source_close(sa_model_source *source)
{
    sa_free(sa_lazy_close(&source->file));
}
