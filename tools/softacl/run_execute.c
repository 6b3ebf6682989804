// Runs a job through the public interface, as any program would.
#include <stdlib.h>

#include "console.h"
#include "run.h"

static void destroy_dataset(aclmdlDataset *dataset)
{
    if (!dataset)
        return;
    for (size_t i = 0; i < aclmdlGetDatasetNumBuffers(dataset); i++) {
        aclDataBuffer *buffer = aclmdlGetDatasetBuffer(dataset, i);
        void *memory = aclGetDataBufferAddr(buffer);
        if (memory)
            aclrtFree(memory);
        aclDestroyDataBuffer(buffer);
    }
    aclmdlDestroyDataset(dataset);
}

// A size of 0 gives an empty buffer, for which the library finds the memory of an output.
static aclError add_buffer(aclmdlDataset *dataset, const void *content, size_t size)
{
    aclDataBuffer *buffer = aclCreateDataBuffer(NULL, 0);
    if (!buffer)
        return CLI_NO_MEMORY();
    aclError status = aclmdlAddDatasetBuffer(dataset, buffer);
    if (status != ACL_SUCCESS)
        aclDestroyDataBuffer(buffer);
    if (status != ACL_SUCCESS || size == 0)
        return status;
    void *memory;
    SA_TRY(aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
    aclUpdateDataBuffer(buffer, memory, size);
    return content ? aclrtMemcpy(memory, size, content, size, ACL_MEMCPY_HOST_TO_DEVICE)
                   : ACL_SUCCESS;
}

static aclError select_gear(const cli_session *session, const cli_job *job, aclmdlDataset *inputs)
{
    const sa_signature *signature = session->signature;
    size_t io = signature->input_count;
    const int64_t *gear = sa_gear_at(signature, job->gear);
    if (signature->gear_kind == SA_GEARS_BATCH)
        return aclmdlSetDynamicBatchSize(session->model_id, inputs, io, (uint64_t)gear[0]);
    if (signature->gear_kind == SA_GEARS_SIZE)
        return aclmdlSetDynamicHWSize(session->model_id, inputs, io, (uint64_t)gear[0],
                                      (uint64_t)gear[1]);
    aclmdlIODims all = {0};
    for (size_t i = 0; i < signature->listed_count; i++) {
        size_t index = signature->listed[i];
        for (size_t k = 0; k < signature->inputs[index].shape.rank; k++)
            all.dims[all.dimCount++] = job->feeds[index].dims[k];
    }
    return aclmdlSetInputDynamicDims(session->model_id, inputs, io, &all);
}

static aclError set_common(aclmdlAIPP *params, const sa_aipp_common *common)
{
    const int32_t(*m)[3] = common->matrix, *in = common->input_bias, *out = common->output_bias;
    SA_TRY(aclmdlSetAIPPInputFormat(params, common->format));
    SA_TRY(aclmdlSetAIPPSrcImageSize(params, common->source.w, common->source.h));
    SA_TRY(aclmdlSetAIPPRbuvSwapSwitch(params, common->rbuv_swap));
    SA_TRY(aclmdlSetAIPPAxSwapSwitch(params, common->ax_swap));
    return aclmdlSetAIPPCscParams(params, common->csc, m[0][0], m[0][1], m[0][2], m[1][0], m[1][1],
                                  m[1][2], m[2][0], m[2][1], m[2][2], out[0], out[1], out[2], in[0],
                                  in[1], in[2]);
}

static aclError set_image(aclmdlAIPP *params, const sa_aipp_image *image, size_t at)
{
    const int32_t *mean = image->mean;
    const float *min = image->min, *scale = image->var_reci;
    SA_TRY(aclmdlSetAIPPCropParams(params, image->crop, image->crop_start.w, image->crop_start.h,
                                   image->crop_size.w, image->crop_size.h, at));
    SA_TRY(aclmdlSetAIPPScfParams(params, image->resize, image->resize_input.w,
                                  image->resize_input.h, image->resize_output.w,
                                  image->resize_output.h, at));
    SA_TRY(aclmdlSetAIPPPaddingParams(params, image->padding, image->top, image->bottom,
                                      image->left, image->right, at));
    SA_TRY(aclmdlSetAIPPDtcPixelMean(params, mean[0], mean[1], mean[2], mean[3], at));
    SA_TRY(aclmdlSetAIPPDtcPixelMin(params, min[0], min[1], min[2], min[3], at));
    return aclmdlSetAIPPPixelVarReci(params, scale[0], scale[1], scale[2], scale[3], at);
}

static aclError try_aipp(const cli_session *session, const sa_input *input,
                         const sa_aipp_settings *settings, aclmdlDataset *inputs)
{
    size_t batch = (size_t)input->ranges[0].high;
    aclmdlAIPP *params = aclmdlCreateAIPP(batch);
    if (!params)
        return CLI_NO_MEMORY();
    aclError status = set_common(params, &settings->common);
    for (size_t i = 0; i < batch && status == ACL_SUCCESS; i++)
        status = set_image(params, &settings->every, i);
    if (status == ACL_SUCCESS)
        status =
            aclmdlSetInputAIPP(session->model_id, inputs, input->aipp->parameter_input, params);
    aclmdlDestroyAIPP(params);
    return status;
}

static aclError set_aipp(const cli_session *session, const sa_input *input,
                         const sa_aipp_settings *settings, aclmdlDataset *inputs)
{
    const sa_aipp_common *common = &settings->common;
    bool from_config = cli_value(session->call, CLI_AIPP);
    if (common->cpadding_value != 0)
        return CLI_MISUSE("the model has dynamic AIPP, which fills missing channels with 0 only; "
                          "take cpadding_value out of the config");
    sa_capture capture;
    sa_capture_begin(&capture);
    aclError status = try_aipp(session, input, settings, inputs);
    sa_capture_end(&capture);
    if (status == ACL_SUCCESS)
        return status;
    bool by_options = status == ACL_ERROR_INVALID_PARAM && !from_config;
    return SA_FAIL(status, "dynamic AIPP: %s%s", capture.message,
                   by_options ? ". Choose other frames with --format and --source" : "");
}

static aclError set_shape(const sa_input *input, const cli_feed *feed, aclmdlDataset *inputs,
                          size_t index)
{
    aclTensorDesc *desc =
        aclCreateTensorDesc(input->type, (int)input->shape.rank, feed->dims, input->format);
    if (!desc)
        return CLI_NO_MEMORY();
    aclError status = aclmdlSetDatasetTensorDesc(inputs, desc, index);
    aclDestroyTensorDesc(desc);
    return status;
}

static aclError fill_inputs(const cli_session *session, const cli_job *job, aclmdlDataset *inputs)
{
    const sa_signature *signature = session->signature;
    for (size_t i = 0; i < signature->input_desc_count; i++)
        SA_TRY(i < signature->input_count
                   ? add_buffer(inputs, job->feeds[i].file.data, job->feeds[i].file.size)
                   : add_buffer(inputs, NULL, signature->input_descs[i].size));
    if (signature->gear_count > 0)
        SA_TRY(select_gear(session, job, inputs));
    for (size_t i = 0; i < signature->input_count; i++) {
        const sa_input *input = &signature->inputs[i];
        if (signature->input_descs[i].role == SA_ROLE_DYNAMIC_IMAGE)
            SA_TRY(set_aipp(session, input, &job->feeds[i].settings, inputs));
        else if (input->ranged)
            SA_TRY(set_shape(input, &job->feeds[i], inputs, i));
    }
    return ACL_SUCCESS;
}

static aclError fetch(const sa_output *output, size_t gear, const aclmdlDataset *outputs,
                      size_t index, cli_result *result)
{
    const aclTensorDesc *desc = output->unsized ? aclmdlGetDatasetTensorDesc(outputs, index) : NULL;
    const sa_shape *shape = &output->shapes[gear];
    result->type = output->type;
    result->rank = desc ? aclGetTensorDescNumDims(desc) : shape->rank;
    for (size_t i = 0; i < result->rank; i++)
        result->dims[i] = desc ? aclGetTensorDescDim(desc, i) : shape->dims[i];
    size_t size;
    if (!sa_tensor_bytes(result->type, result->dims, result->rank, &size) ||
        !(result->data = sa_malloc(size)))
        return CLI_NO_MEMORY();
    result->count = size / sa_dtype_size(result->type);
    const void *memory = aclGetDataBufferAddr(aclmdlGetDatasetBuffer(outputs, index));
    return size ? aclrtMemcpy(result->data, size, memory, size, ACL_MEMCPY_DEVICE_TO_HOST)
                : ACL_SUCCESS;
}

static int by_value(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

// Many models with an open size take only multiples of their stride, and say so only when they run.
static aclError execute_once(const cli_session *session, const cli_job *job, aclmdlDataset *inputs,
                             aclmdlDataset *outputs)
{
    const cli_feed *open = NULL;
    for (size_t i = 0; i < session->signature->input_count && !open; i++)
        open =
            job->feeds[i].is_image && session->signature->inputs[i].ranged ? &job->feeds[i] : NULL;
    sa_capture capture;
    sa_capture_begin(&capture);
    aclError status = aclmdlExecute(session->model_id, inputs, outputs);
    sa_capture_end(&capture);
    if (status == ACL_SUCCESS)
        return status;
    if (!open)
        return SA_FAIL(status, "%s", capture.message);
    const sa_image_axes at = sa_axes_for(open->channels_last);
    return SA_FAIL(status,
                   "the model may refuse the size %jdx%jd; choose another with --size WxH, such as "
                   "multiples of 32. It says: %s",
                   (intmax_t)open->dims[at.w], (intmax_t)open->dims[at.h], capture.message);
}

static aclError execute(const cli_session *session, cli_job *job, aclmdlDataset *inputs,
                        aclmdlDataset *outputs)
{
    const sa_signature *signature = session->signature;
    SA_TRY(fill_inputs(session, job, inputs));
    for (size_t i = 0; i < signature->output_count; i++)
        SA_TRY(add_buffer(outputs, NULL, signature->output_descs[i].size));
    SA_TRY(execute_once(session, job, inputs, outputs));
    for (size_t i = 0; i < signature->output_count; i++)
        SA_TRY(fetch(&signature->outputs[i], job->gear, outputs, i, &job->results[i]));

    size_t repeats = (size_t)session->repeats;
    for (size_t i = 0; i < repeats; i++) {
        cli_progress("repeat", i, repeats);
        int64_t start = sa_clock_now();
        SA_TRY(aclmdlExecute(session->model_id, inputs, outputs));
        job->milliseconds[i] = (double)(sa_clock_now() - start) / SA_MILLISECOND;
    }
    qsort(job->milliseconds, repeats, sizeof *job->milliseconds, by_value);
    return ACL_SUCCESS;
}

aclError cli_job_execute(const cli_session *session, cli_job *job)
{
    aclmdlDataset *inputs = aclmdlCreateDataset(), *outputs = aclmdlCreateDataset();
    aclError status = inputs && outputs ? execute(session, job, inputs, outputs) : CLI_NO_MEMORY();
    destroy_dataset(inputs);
    destroy_dataset(outputs);
    return status;
}
