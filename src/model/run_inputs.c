// Finds a run's gear and the shapes of its inputs, and hands their data to the engine.

#include <string.h>

#include "base/text.h"
#include "model/run.h"
#include "tensor/dtype.h"

aclError sa_run_claim(sa_run *run, size_t index, const sa_io_desc *io, size_t size)
{
    sa_span *span = &run->spans[index];
    size_t held = span->address ? run->slots[index].stated : 0;
    if (held >= size)
        return sa_span_resize(span, size, ACL_ERROR_GE_PARAM_INVALID);
    return SA_BAD_RUN(
        "the buffer of %s has %zu bytes; this run needs %zu (%s %s)%s", io->label, held, size,
        sa_dtype_name(io->type), sa_format_dims(io->stored_dims, io->shape.rank).text,
        sa_io_looks_like_picture(io) ? ". If it holds an 8-bit picture, the model needs AIPP, and "
                                       "--insert_op_conf may be missing from its atc command"
                                     : "");
}

bool sa_run_aligned(const sa_span *span, aclDataType type)
{
    return ((uintptr_t)span->data & (sa_dtype_size(type) - 1)) == 0;
}

static aclError read_gear(sa_run *run)
{
    const sa_signature *signature = run->signature;
    size_t index = signature->input_count;
    const sa_io_desc *io = &signature->input_descs[index];
    if (run->slots[index].stated < io->size)
        return SA_FAIL(ACL_ERROR_GE_DYNAMIC_BATCH_SIZE_INVALID,
                       "the buffer of %s has %zu bytes; it must have %zu to hold a gear", io->label,
                       run->slots[index].stated, io->size);
    SA_TRY(sa_run_claim(run, index, io, io->size));
    int64_t numbers[SA_MAX_RANK];
    for (size_t i = 0; i < signature->gear_width; i++) {
        int32_t number;
        memcpy(&number, run->spans[index].data + i * sizeof number, sizeof number);
        numbers[i] = number;
    }
    static const char *const setters[] = {"", "aclmdlSetDynamicBatchSize", "aclmdlSetDynamicHWSize",
                                          "aclmdlSetInputDynamicDims"};
    if ((run->gear = sa_gear_find(signature, numbers)) == SA_NO_GEAR)
        return SA_FAIL(ACL_ERROR_GE_DYNAMIC_BATCH_SIZE_INVALID,
                       "%s holds %s, which is not a gear of %s=%s; select one with %s", io->label,
                       sa_format_dims(numbers, signature->gear_width).text,
                       sa_gear_flag(signature->gear_kind), sa_gears_text(signature).text,
                       setters[signature->gear_kind]);
    return ACL_SUCCESS;
}

static aclError read_description(const sa_io_desc *io, const sa_tensor_desc *desc,
                                 int64_t *out_dims)
{
    if (!desc)
        return SA_BAD_RUN("%s has the open shape %s; give this run's shape with "
                          "aclmdlSetDatasetTensorDesc, or fix it with atc's --input_shape",
                          io->label, sa_format_dims(io->shape.dims, io->shape.rank).text);
    if (desc->rank != io->shape.rank)
        return SA_BAD_RUN("the description of %s is %s; it must have rank %zu", io->label,
                          sa_format_dims(desc->dims, desc->rank).text, io->shape.rank);
    for (size_t i = 0; i < desc->rank; i++) {
        sa_bounds range = io->ranges[i];
        if (!sa_bounds_hold(range, desc->dims[i]))
            return SA_BAD_RUN("the description of %s is %s; dim %zu must be from %jd to %jd",
                              io->label, sa_format_dims(desc->dims, desc->rank).text, i,
                              (intmax_t)range.low, range.high < 0 ? INTMAX_MAX : range.high);
        out_dims[i] = desc->dims[i];
    }
    return ACL_SUCCESS;
}

static aclError prepare_tensor(sa_run *run, size_t index)
{
    const sa_io_desc *io = &run->signature->input_descs[index];
    const sa_span *span = &run->spans[index];
    sa_engine_tensor *tensor = &run->workspace->tensors[index];
    if (run->signature->inputs[index].ranged)
        SA_TRY(read_description(io, run->slots[index].desc, tensor->dims));
    if (!sa_tensor_bytes(tensor->type, tensor->dims, tensor->rank, &tensor->size))
        return SA_BAD_RUN("the description of %s is %s, which no memory can hold", io->label,
                          sa_format_dims(tensor->dims, tensor->rank).text);
    SA_TRY(sa_run_claim(run, index, io, tensor->size));
    tensor->data = span->data;
    if (!sa_run_aligned(span, tensor->type)) {
        SA_TRY(sa_workspace_stage(run->workspace, index));
        memcpy(tensor->data, span->data, tensor->size);
    }
    return ACL_SUCCESS;
}

aclError sa_run_prepare_inputs(sa_run *run)
{
    const sa_signature *signature = run->signature;
    if (signature->gear_count > 0)
        SA_TRY(read_gear(run));
    for (size_t i = 0; i < signature->input_count; i++) {
        const sa_input *input = &signature->inputs[i];
        sa_input_dims(signature, input, run->gear, run->workspace->tensors[i].dims);
        SA_TRY(input->aipp ? sa_run_aipp(run, i) : prepare_tensor(run, i));
    }
    return ACL_SUCCESS;
}
