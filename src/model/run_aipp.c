// AIPP within a run: from an input's images to the tensor that the graph takes.

#include "aipp/dynamic.h"
#include "aipp/pipeline.h"
#include "model/dump.h"
#include "model/run.h"

static bool takes_size(const sa_signature *signature, const sa_input *input, size_t gear,
                       sa_aipp_xy size)
{
    const sa_image_axes at = sa_input_axes(input);
    if (input->ranged)
        return sa_bounds_hold(input->ranges[at.h], size.h) &&
               sa_bounds_hold(input->ranges[at.w], size.w);
    int64_t dims[4];
    sa_input_dims(signature, input, gear, dims);
    return dims[at.h] == size.h && dims[at.w] == size.w;
}

#define PRODUCES "AIPP produces images %d wide and %d high; input \"%s\" "

aclError sa_validate_aipp_size(const sa_signature *signature, const sa_input *input, size_t gear,
                               sa_aipp_xy size, aclError code)
{
    for (size_t each = 0; each < sa_variant_count(signature); each++)
        if ((gear == SA_NO_GEAR || gear == each) && takes_size(signature, input, each, size))
            return ACL_SUCCESS;
    const sa_image_axes at = sa_input_axes(input);
    const sa_bounds *height = &input->ranges[at.h], *width = &input->ranges[at.w];
    if (input->ranged)
        return SA_FAIL(code, PRODUCES "takes widths in the range %jd~%jd and heights in %jd~%jd",
                       size.w, size.h, input->name, (intmax_t)width->low, (intmax_t)width->high,
                       (intmax_t)height->low, (intmax_t)height->high);
    int64_t dims[4];
    sa_input_dims(signature, input, gear, dims);
    if (dims[at.h] < 0)
        return SA_FAIL(code, PRODUCES "takes one of the gears (height,width) %s", size.w, size.h,
                       input->name, sa_gears_text(signature).text);
    return SA_FAIL(code, PRODUCES "takes them %jd wide and %jd high%s", size.w, size.h, input->name,
                   (intmax_t)dims[at.w], (intmax_t)dims[at.h],
                   input->shape.dims[at.h] < 0 ? " in the selected gear" : "");
}

static aclError fill_tensor(sa_run *run, size_t index, const sa_aipp_settings *settings,
                            const sa_aipp_tensor *tensor)
{
    sa_scratch *scratch = &run->workspace->scratch[index];
    const void *source = run->spans[index].data;
    if (scratch->made_by == settings && scratch->images >= tensor->batch)
        return sa_aipp_run_again(settings, source, tensor);
    SA_TRY(sa_aipp_run(settings, source, tensor));
    if (run->signature->inputs[index].aipp->op.mode == SA_AIPP_STATIC) {
        scratch->made_by = settings;
        scratch->images = tensor->batch;
    }
    return ACL_SUCCESS;
}

// Static and dynamic AIPP meet here, and the model gets the tensor as this leaves it.
static aclError apply(sa_run *run, size_t index, const sa_aipp_settings *settings)
{
    sa_engine_tensor *tensor = &run->workspace->tensors[index];
    size_t batch = (size_t)tensor->dims[0];
    sa_io_desc images = run->signature->input_descs[index];
    int64_t picture[3], stored[4] = {tensor->dims[0]};
    sa_aipp_source_dims(&settings->common, picture, stored + 1);
    images.stored_dims = stored;
    // Neither size can overflow: conversion measured static ones, and the limits bound the others.
    SA_TRY(sa_run_claim(run, index, &images, batch * sa_aipp_source_bytes(&settings->common)));
    sa_tensor_bytes(tensor->type, tensor->dims, tensor->rank, &tensor->size);
    SA_TRY(sa_workspace_stage(run->workspace, index));
    const sa_input *input = &run->signature->inputs[index];
    sa_aipp_tensor result = {tensor->data, tensor->type, batch,
                             (size_t)tensor->dims[sa_input_axes(input).c],
                             input->format == ACL_FORMAT_NHWC};
    if (run->accesses)
        sa_run_describe_images(run, index, settings, &result);
    SA_TRY(fill_tensor(run, index, settings, &result));
    sa_dump_aipp(run, index, settings, &result);
    return ACL_SUCCESS;
}

static aclError apply_dynamic(sa_run *run, size_t index)
{
    const sa_input *input = &run->signature->inputs[index];
    int64_t *dims = run->workspace->tensors[index].dims;
    size_t io = input->aipp->parameter_input, batch = (size_t)dims[0];
    SA_TRY(sa_run_claim(run, io, &run->signature->input_descs[io], sa_aipp_block_size(batch)));
    const sa_span *block = &run->spans[io];
    sa_aipp_settings settings;
    sa_aipp_xy size;
    SA_TRY(sa_aipp_block_read(block->data, block->size, batch, input->aipp->op.max_src_image_size,
                              &settings, &size));
    dims[sa_input_axes(input).h] = size.h;
    dims[sa_input_axes(input).w] = size.w;
    aclError status =
        sa_validate_aipp_size(run->signature, input, run->gear, size, ACL_ERROR_GE_PARAM_INVALID);
    if (status == ACL_SUCCESS)
        status = apply(run, index, &settings);
    sa_aipp_settings_free(&settings);
    return status;
}

aclError sa_run_aipp(sa_run *run, size_t index)
{
    const sa_aipp_binding *aipp = run->signature->inputs[index].aipp;
    if (aipp->op.mode == SA_AIPP_DYNAMIC)
        return apply_dynamic(run, index);
    return apply(run, index, sa_static_settings(run->signature, aipp, run->gear));
}
