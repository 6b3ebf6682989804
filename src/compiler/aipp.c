// --insert_op_conf. The rules themselves are in aipp/config.h.

#include <errno.h>

#include "base/file.h"
#include "base/log.h"
#include "base/resource.h"
#include "compiler/conversion.h"

// Does a step, and puts the config's name in front of a message that gives a place in it.
static aclError about_config(sa_conversion *self, aclError (*step)(sa_conversion *))
{
    sa_capture capture;
    sa_capture_begin(&capture);
    aclError status = step(self);
    sa_capture_end(&capture);
    if (status == ACL_SUCCESS)
        return status;
    if (!sa_bytes_start_with(sa_bytes_of(capture.message), "line "))
        return SA_FAIL(status, "%s", capture.message);
    return SA_FAIL(status, "%s: %s", self->options->insert_op_conf, capture.message);
}

static aclError parse_config(sa_conversion *self)
{
    const char *path = self->options->insert_op_conf;
    uint8_t *data;
    size_t size;
    int error = sa_file_read(path, SA_AIPP_MAX_CONFIG_BYTES, &data, &size);
    if (error == EFBIG)
        return SA_INVALID("--insert_op_conf \"%s\" is too large; the limit is %d bytes", path,
                          SA_AIPP_MAX_CONFIG_BYTES);
    if (error)
        return SA_FAIL(error == ENOMEM ? SA_NO_MEMORY : ACL_ERROR_INVALID_PARAM,
                       "cannot read --insert_op_conf \"%s\": %s", path, sa_file_problem(error));
    sa_buffer warnings = {0};
    sa_aipp_config config;
    aclError status = sa_aipp_config_parse(data, size, &warnings, &config);
    if (status == ACL_SUCCESS)
        self->aipp = config;
    SA_EACH_LINE (line, length, &warnings)
        sa_warn("%s: %.*s", path, length, line);
    sa_buffer_free(&warnings);
    sa_free(data);
    return status;
}

aclError sa_convert_read_aipp(sa_conversion *self)
{
    return self->options->insert_op_conf ? about_config(self, parse_config) : ACL_SUCCESS;
}

static aclError add_binding(sa_conversion *self, const sa_aipp_op *op, size_t index)
{
    sa_signature *signature = self->signature;
    const sa_source_input *source = &self->inputs[index];
    sa_aipp_target target = sa_input_as_target(signature, &signature->inputs[index]);
    target.consumers = self->graph.values[source->value].consumers;
    target.other_layout = self->format == ACL_FORMAT_NCDHW;
    target.fp16_node = source->fp16;
    SA_TRY(sa_aipp_op_check_target(op, &target));

    sa_aipp_binding *added = &signature->bindings[signature->binding_count++];
    *added = (sa_aipp_binding){.input = index, .op = *op};
    added->op.input_name = NULL;
    added->op.input_rank = (uint32_t)index;
    added->op.first_edge_only = false;
    return ACL_SUCCESS;
}

static aclError attach_all(sa_conversion *self)
{
    sa_signature *signature = self->signature;
    size_t count = self->aipp.count;
    const char **names = sa_signature_alloc(signature, signature->input_count, sizeof *names);
    size_t *targets = sa_signature_alloc(signature, count, sizeof *targets);
    signature->bindings = sa_signature_alloc(signature, count, sizeof(sa_aipp_binding));
    if (!names || !targets || !signature->bindings)
        return SA_NO_MEMORY;
    for (size_t i = 0; i < signature->input_count; i++)
        names[i] = signature->inputs[i].name;
    SA_TRY(sa_aipp_config_find_targets(&self->aipp, names, signature->input_count, targets));
    for (size_t i = 0; i < count; i++)
        SA_TRY(add_binding(self, &self->aipp.ops[i], targets[i]));
    return sa_signature_complete_inputs(signature);
}

aclError sa_convert_attach_aipp(sa_conversion *self)
{
    return self->aipp.count > 0 ? about_config(self, attach_all)
                                : sa_signature_complete_inputs(self->signature);
}
