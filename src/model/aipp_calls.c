// The AIPP calls that take a model.

#include <string.h>

#include "aipp/dynamic.h"
#include "base/entry.h"
#include "model/desc.h"
#include "model/run.h"
#include "runtime/direct.h"

static aclError check_index(const sa_signature *signature, size_t index)
{
    if (index >= signature->input_desc_count)
        return SA_INVALID("index is %zu; it must be below the number of inputs, %zu", index,
                          signature->input_desc_count);
    return ACL_SUCCESS;
}

static aclError write_block(const sa_span *span, void *settings)
{
    sa_aipp_block_write(settings, span->data);
    return ACL_SUCCESS;
}

static aclError store_settings(const sa_signature *signature, const sa_aipp_binding *aipp,
                               aclmdlDataset *dataset, sa_aipp_settings *settings)
{
    const sa_input *input = &signature->inputs[aipp->input];
    const sa_io_desc *io = &signature->input_descs[aipp->parameter_input];
    sa_aipp_xy produced;
    SA_TRY(sa_aipp_check_dynamic(settings, (size_t)input->ranges[0].high,
                                 aipp->op.max_src_image_size, &produced));
    SA_TRY(sa_validate_aipp_size(signature, input, SA_NO_GEAR, produced, ACL_ERROR_INVALID_PARAM));
    void *address;
    size_t size;
    SA_TRY(sa_dataset_memory(dataset, aipp->parameter_input, &address, &size));
    if (size < io->size)
        return SA_FAIL(ACL_ERROR_GE_DYNAMIC_INPUT_LENGTH_INVALID,
                       "the buffer of %s has %zu bytes; it must have at least %zu", io->label, size,
                       io->size);
    sa_span span = {io->label, address, io->size, SA_WRITE, .place = SA_DEVICE_EXPECTED};
    return sa_access_now(span, SA_NO_MEMORY, write_block, settings);
}

static aclError check_parameter_input(const sa_signature *signature, size_t index)
{
    SA_TRY(check_index(signature, index));
    const sa_io_desc *io = &signature->input_descs[index];
    if (io->role == SA_ROLE_PARAMETERS)
        return ACL_SUCCESS;
    if (io->role == SA_ROLE_DYNAMIC_IMAGE)
        return SA_INVALID("index is %zu, which is the image; it must be its parameter input, %zu",
                          index, io->aipp->parameter_input);
    bool any = signature->input_descs[signature->input_desc_count - 1].role == SA_ROLE_PARAMETERS;
    return SA_INVALID("index is %zu; it must be a parameter input, %s", index,
                      any ? "which aclmdlGetAippType finds"
                          : "but the model has none: convert it with --insert_op_conf and "
                            "\"aipp_mode: dynamic\"");
}

static aclError check_image_input(const sa_signature *signature, aclmdlDataset *dataset,
                                  size_t index)
{
    sa_dataset_slot slot;
    SA_TRY(check_index(signature, index));
    SA_TRY(sa_dataset_slot_at(dataset, index, &slot));
    if (signature->input_descs[index].role != SA_ROLE_DYNAMIC_IMAGE)
        return SA_FAIL(ACL_ERROR_FAILURE, "index names %s; it must be an image with dynamic AIPP",
                       signature->input_descs[index].label);
    return ACL_SUCCESS;
}

static aclError set_on_model(const sa_signature *signature, aclmdlDataset *dataset, size_t index,
                             bool by_image, const aclmdlAIPP *params)
{
    SA_TRY(by_image ? check_image_input(signature, dataset, index)
                    : check_parameter_input(signature, index));
    sa_aipp_settings settings;
    SA_TRY(sa_aipp_params_get(params, &settings));
    aclError status =
        store_settings(signature, signature->input_descs[index].aipp, dataset, &settings);
    sa_aipp_settings_free(&settings);
    return status;
}

static aclError set_aipp(uint32_t id, aclmdlDataset *dataset, size_t index, bool by_image,
                         const aclmdlAIPP *aippParmsSet)
{
    SA_REQUIRE(dataset);
    SA_REQUIRE(aippParmsSet);
    SA_TRY(sa_aipp_check_chip());
    sa_model *model;
    SA_TRY(sa_model_use(id, &model));
    aclError status = set_on_model(model->signature, dataset, index, by_image, aippParmsSet);
    sa_model_end_use(model);
    return status;
}

aclError aclmdlSetInputAIPP(uint32_t modelId, aclmdlDataset *dataset, size_t index,
                            const aclmdlAIPP *aippParmsSet)
{
    SA_ENTER();
    return set_aipp(modelId, dataset, index, false, aippParmsSet);
}

aclError aclmdlSetAIPPByInputIndex(uint32_t modelId, aclmdlDataset *dataset, size_t index,
                                   const aclmdlAIPP *aippParmsSet)
{
    SA_ENTER();
    return set_aipp(modelId, dataset, index, true, aippParmsSet);
}

aclError aclmdlGetAippType(uint32_t modelId, size_t index, aclmdlInputAippType *type,
                           size_t *dynamicAttachedDataIndex)
{
    static const aclmdlInputAippType types[] = {
        [SA_ROLE_TENSOR] = ACL_DATA_WITHOUT_AIPP,
        [SA_ROLE_STATIC_IMAGE] = ACL_DATA_WITH_STATIC_AIPP,
        [SA_ROLE_DYNAMIC_IMAGE] = ACL_DATA_WITH_DYNAMIC_AIPP,
        [SA_ROLE_GEAR] = ACL_DATA_WITHOUT_AIPP,
        [SA_ROLE_PARAMETERS] = ACL_DYNAMIC_AIPP_NODE,
    };
    SA_ENTER();
    SA_REQUIRE(type);
    SA_REQUIRE(dynamicAttachedDataIndex);
    sa_model *model;
    SA_TRY(sa_model_use(modelId, &model));
    aclError status = check_index(model->signature, index);
    if (status == ACL_SUCCESS) {
        const sa_io_desc *io = &model->signature->input_descs[index];
        *type = types[io->role];
        *dynamicAttachedDataIndex =
            io->role == SA_ROLE_DYNAMIC_IMAGE ? io->aipp->parameter_input : ACL_INVALID_NODE_INDEX;
    }
    sa_model_end_use(model);
    return status;
}

static void report_geometry(const sa_aipp_image *image, aclAippInfo *info)
{
    info->cropSwitch = image->crop;
    info->loadStartPosW = image->crop_start.w;
    info->loadStartPosH = image->crop_start.h;
    info->cropSizeW = image->crop_size.w;
    info->cropSizeH = image->crop_size.h;
    info->resizeSwitch = image->resize;
    info->resizeOutputW = image->resize_output.w;
    info->resizeOutputH = image->resize_output.h;
    info->paddingSwitch = image->padding;
    info->leftPaddingSize = image->left;
    info->rightPaddingSize = image->right;
    info->topPaddingSize = image->top;
    info->bottomPaddingSize = image->bottom;
}

// The struct spells each of these arrays as a run of fields, starting at `first`.
#define REPORT_ARRAY(info, first, array) \
    memcpy((char *)(info) + offsetof(aclAippInfo, first), array, sizeof(array))

static void report_settings(const sa_aipp_settings *settings, aclAippInfo *info)
{
    const sa_aipp_common *common = &settings->common;
    info->inputFormat = (aclAippInputFormat)common->format;
    info->srcImageSizeW = common->source.w;
    info->srcImageSizeH = common->source.h;
    info->cscSwitch = common->csc;
    info->rbuvSwapSwitch = common->rbuv_swap;
    info->axSwapSwitch = common->ax_swap;
    report_geometry(&settings->every, info);
    REPORT_ARRAY(info, matrixR0C0, common->matrix);
    REPORT_ARRAY(info, outputBias0, common->output_bias);
    REPORT_ARRAY(info, inputBias0, common->input_bias);
    REPORT_ARRAY(info, meanChn0, settings->every.mean);
    REPORT_ARRAY(info, minChn0, settings->every.min);
    REPORT_ARRAY(info, varReciChn0, settings->every.var_reci);
}

static aclError report_aipp(const sa_signature *signature, size_t index, aclAippInfo *info)
{
    SA_TRY(check_index(signature, index));
    const sa_input *input = index < signature->input_count ? &signature->inputs[index] : NULL;
    // Programs call this to learn whether the input has AIPP, so the failure is logged at debug
    // level.
    if (!input || !input->aipp)
        return SA_FAIL_QUIETLY(ACL_ERROR_GE_AIPP_NOT_EXIST, "%s is not an image with AIPP",
                               signature->input_descs[index].label);
    memset(info, 0, sizeof *info);
    const sa_aipp_binding *aipp = input->aipp;
    // With image-size gears no one size is right, and the op's own are still 0.
    if (aipp->op.mode == SA_AIPP_STATIC)
        report_settings(input->shape.dims[sa_input_axes(input).h] < 0 ? &aipp->op.settings
                                                                      : aipp->settings,
                        info);
    info->srcFormat = ACL_FORMAT_NCHW;
    info->srcDatatype = input->type;
    info->srcDimNum = input->shape.rank;
    info->shapeCount = sa_variant_count(signature);
    for (size_t gear = 0; gear < info->shapeCount; gear++) {
        aclAippDims *out = &info->outDims[gear];
        int64_t dims[4];
        sa_input_dims(signature, input, gear, dims);
        sa_fill_dims(&out->srcDims, input->name, dims, 4);
        sa_fill_dims(&out->aippOutdims, "features", dims, 4);
        sa_tensor_bytes(input->type, dims, 4, &out->srcSize);
        out->aippOutSize = out->srcSize;
    }
    return ACL_SUCCESS;
}

aclError aclmdlGetFirstAippInfo(uint32_t modelId, size_t index, aclAippInfo *aippInfo)
{
    SA_ENTER();
    SA_REQUIRE(aippInfo);
    sa_model *model;
    SA_TRY(sa_model_use(modelId, &model));
    aclError status = report_aipp(model->signature, index, aippInfo);
    sa_model_end_use(model);
    return status;
}
