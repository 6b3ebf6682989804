#include "model/convert.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "base/file.h"
#include "base/fpenv.h"
#include "base/resource.h"
#include "base/text.h"
#include "model/conversion.h"
#include "model/om.h"
#include "model/onnx.h"

char *sa_convert_new_name(sa_conversion *self, const char *base, const char *role, size_t index)
{
    // Indexes that are taken are passed over in steps that no other tensor's index can land on.
    for (;; index += SA_MAX_TENSORS) {
        char *name = sa_signature_printf(self->signature, "%.200s/%s_%zu", base, role, index);
        if (!name || sa_graph_find(&self->graph, sa_bytes_of(name)) == SA_NONE)
            return name;
    }
}

aclError sa_convert_copy_name(sa_conversion *self, sa_bytes name, char **out_name)
{
    if (name.size == 0 || memchr(name.data, 0, name.size))
        return SA_INVALID("the name of an input or output (\"%.*s\") is empty or has a zero byte",
                          SA_BYTES_TEXT(name));
    *out_name = sa_signature_printf(self->signature, "%.*s", SA_BYTES_TEXT(name));
    return *out_name ? ACL_SUCCESS : SA_NO_MEMORY;
}

void sa_convert_advise(sa_conversion *self, const char *format, ...)
{
    char line[SA_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    sa_format_printable(line, sizeof line, format, arguments);
    va_end(arguments);
    sa_buffer_printf(self->advice, "%s\n", line);
}

static aclError run_steps(sa_conversion *self, sa_bytes model, sa_buffer *image)
{
    SA_TRY(sa_graph_read(model, &self->graph));
    SA_TRY(sa_convert_read_aipp(self));
    SA_TRY(sa_convert_inputs(self));
    SA_TRY(sa_convert_gears(self));
    SA_TRY(sa_convert_attach_aipp(self));
    SA_TRY(sa_convert_outputs(self));
    SA_TRY(sa_convert_settle_shapes(self));
    SA_TRY(sa_signature_complete(self->signature));
    sa_om_begin(image, self->signature);
    sa_rewrite_model(self, image);
    return sa_om_seal(image);
}

aclError sa_convert(sa_bytes onnx, const char *path, const sa_convert_options *options,
                    sa_converted *out_result)
{
    *out_result = (sa_converted){0};
    sa_model_kind kind = sa_om_recognise(onnx);
    if (kind == SA_VENDOR_OM)
        return sa_om_refuse_vendor();
    if (kind == SA_OUR_OM)
        return SA_INVALID(
            "the model is a .om file already; convert the ONNX file that it came from");
    if (!(out_result->signature = sa_signature_new()))
        return SA_NO_MEMORY;

    sa_conversion self = {
        .options = options, .advice = &out_result->advice, .signature = out_result->signature};
    sa_buffer model = {0};
    sa_fpenv before = sa_fpenv_push();
    aclError status = sa_onnx_gather(onnx, path, &model);
    if (status == ACL_SUCCESS)
        status = run_steps(&self, (sa_bytes){model.data, model.size}, &out_result->image);
    sa_fpenv_pop(before);
    sa_free(self.needed);
    sa_aipp_config_free(&self.aipp);
    sa_graph_free(&self.graph);
    sa_buffer_free(&model);
    return status;
}

void sa_converted_free(sa_converted *result)
{
    sa_buffer_free(&result->image);
    sa_buffer_free(&result->advice);
    sa_release(result->signature);
    result->signature = NULL;
}

aclError sa_model_file_read(const char *path, const char *argument, sa_bytes *out_bytes)
{
    uint8_t *data;
    size_t size;
    int error = sa_file_read(path, SA_MAX_MODEL_BYTES, &data, &size);
    if (error == EFBIG)
        return SA_DAMAGED("%s \"%s\" is too large; the limit is 2 GiB", argument, path);
    if (error == ENOMEM)
        return SA_NO_MEMORY_FOR("the model's file");
    if (!error && size > 0) {
        *out_bytes = (sa_bytes){data, size};
        return ACL_SUCCESS;
    }
    if (!error)
        sa_free(data);
    return SA_FAIL(ACL_ERROR_GE_EXEC_MODEL_PATH_INVALID, "cannot read %s \"%s\": %s", argument,
                   path, error ? sa_file_problem(error) : "The file is empty");
}
