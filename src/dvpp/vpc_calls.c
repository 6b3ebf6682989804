// The exported VPC calls. Each only words its arguments as a request.
#include "base/entry.h"
#include "base/error.h"
#include "dvpp/channel.h"
#include "dvpp/pic_desc.h"
#include "dvpp/vpc_command.h"

enum { MAX_BATCH = 256 };

static aclError queue_one(const acldvppChannelDesc *channel, const acldvppPicDesc *input,
                          acldvppPicDesc *output, sa_vpc_request request, aclrtStream stream)
{
    SA_TRY(sa_channel_require(channel, DVPP_CHNMODE_VPC));
    request.matrix = sa_channel_matrix(channel);
    request.inputs = (acldvppPicDesc *const *)&input;
    request.outputs = &output;
    request.input_count = request.output_count = 1;
    return sa_vpc_queue(&request, stream);
}

static aclError check_counts(const sa_pic_batch *inputs, const uint32_t *roiNums, uint32_t size,
                             const sa_pic_batch *outputs)
{
    SA_REQUIRE(roiNums);
    if (size != inputs->count || size > MAX_BATCH)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "size is %u; it must equal the batch size of srcBatchPicDescs, %u, and be "
                       "at most %d",
                       size, inputs->count, MAX_BATCH);
    size_t sum = 0;
    for (uint32_t i = 0; i < size; i++)
        sum += roiNums[i];
    if (sum != outputs->count || sum > MAX_BATCH)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "roiNums add up to %zu; that must equal the batch size of dstBatchPicDescs, "
                       "%u, and be at most %d",
                       sum, outputs->count, MAX_BATCH);
    return ACL_SUCCESS;
}

static aclError queue_batch(const acldvppChannelDesc *channel, const acldvppBatchPicDesc *source,
                            const uint32_t *roiNums, uint32_t size,
                            const acldvppBatchPicDesc *target, sa_vpc_request request,
                            aclrtStream stream)
{
    SA_TRY(sa_channel_require(channel, DVPP_CHNMODE_VPC));
    request.matrix = sa_channel_matrix(channel);
    sa_pic_batch *inputs = sa_handle_get(source, &sa_pic_batch_type, "srcBatchPicDescs");
    sa_pic_batch *outputs = sa_handle_get(target, &sa_pic_batch_type, "dstBatchPicDescs");
    aclError status =
        inputs && outputs ? check_counts(inputs, roiNums, size, outputs) : ACL_ERROR_INVALID_PARAM;
    if (status == ACL_SUCCESS) {
        request.inputs = inputs->members;
        request.input_count = inputs->count;
        request.outputs = outputs->members;
        request.output_count = outputs->count;
        request.yields = roiNums;
        status = sa_vpc_queue(&request, stream);
    }
    sa_release(inputs);
    sa_release(outputs);
    return status;
}

aclError acldvppVpcResizeAsync(acldvppChannelDesc *channelDesc, acldvppPicDesc *inputDesc,
                               acldvppPicDesc *outputDesc, acldvppResizeConfig *resizeConfig,
                               aclrtStream stream)
{
    SA_ENTER();
    sa_vpc_request request = {.resize = &resizeConfig};
    return queue_one(channelDesc, inputDesc, outputDesc, request, stream);
}

aclError acldvppVpcCropAsync(acldvppChannelDesc *channelDesc, acldvppPicDesc *inputDesc,
                             acldvppPicDesc *outputDesc, acldvppRoiConfig *cropArea,
                             aclrtStream stream)
{
    SA_ENTER();
    sa_vpc_request request = {.crops = &cropArea};
    return queue_one(channelDesc, inputDesc, outputDesc, request, stream);
}

aclError acldvppVpcCropResizeAsync(acldvppChannelDesc *channelDesc, acldvppPicDesc *inputDesc,
                                   acldvppPicDesc *outputDesc, acldvppRoiConfig *cropArea,
                                   acldvppResizeConfig *resizeConfig, aclrtStream stream)
{
    SA_ENTER();
    sa_vpc_request request = {.crops = &cropArea, .resize = &resizeConfig};
    return queue_one(channelDesc, inputDesc, outputDesc, request, stream);
}

aclError acldvppVpcCropAndPasteAsync(acldvppChannelDesc *channelDesc, acldvppPicDesc *inputDesc,
                                     acldvppPicDesc *outputDesc, acldvppRoiConfig *cropArea,
                                     acldvppRoiConfig *pasteArea, aclrtStream stream)
{
    SA_ENTER();
    sa_vpc_request request = {.crops = &cropArea, .pastes = &pasteArea};
    return queue_one(channelDesc, inputDesc, outputDesc, request, stream);
}

aclError acldvppVpcCropResizePasteAsync(acldvppChannelDesc *channelDesc, acldvppPicDesc *inputDesc,
                                        acldvppPicDesc *outputDesc, acldvppRoiConfig *cropArea,
                                        acldvppRoiConfig *pasteArea,
                                        acldvppResizeConfig *resizeConfig, aclrtStream stream)
{
    SA_ENTER();
    sa_vpc_request request = {.crops = &cropArea, .pastes = &pasteArea, .resize = &resizeConfig};
    return queue_one(channelDesc, inputDesc, outputDesc, request, stream);
}

aclError acldvppVpcBatchCropAsync(acldvppChannelDesc *channelDesc,
                                  acldvppBatchPicDesc *srcBatchPicDescs, uint32_t *roiNums,
                                  uint32_t size, acldvppBatchPicDesc *dstBatchPicDescs,
                                  acldvppRoiConfig *cropAreas[], aclrtStream stream)
{
    SA_ENTER();
    SA_REQUIRE(cropAreas);
    sa_vpc_request request = {.crops = cropAreas};
    return queue_batch(channelDesc, srcBatchPicDescs, roiNums, size, dstBatchPicDescs, request,
                       stream);
}

aclError acldvppVpcBatchCropResizeAsync(acldvppChannelDesc *channelDesc,
                                        acldvppBatchPicDesc *srcBatchPicDescs, uint32_t *roiNums,
                                        uint32_t size, acldvppBatchPicDesc *dstBatchPicDescs,
                                        acldvppRoiConfig *cropAreas[],
                                        acldvppResizeConfig *resizeConfig, aclrtStream stream)
{
    SA_ENTER();
    SA_REQUIRE(cropAreas);
    sa_vpc_request request = {.crops = cropAreas, .resize = &resizeConfig};
    return queue_batch(channelDesc, srcBatchPicDescs, roiNums, size, dstBatchPicDescs, request,
                       stream);
}

aclError acldvppVpcBatchCropAndPasteAsync(acldvppChannelDesc *channelDesc,
                                          acldvppBatchPicDesc *srcBatchPicDescs, uint32_t *roiNums,
                                          uint32_t size, acldvppBatchPicDesc *dstBatchPicDescs,
                                          acldvppRoiConfig *cropAreas[],
                                          acldvppRoiConfig *pasteAreas[], aclrtStream stream)
{
    SA_ENTER();
    SA_REQUIRE(cropAreas);
    SA_REQUIRE(pasteAreas);
    sa_vpc_request request = {.crops = cropAreas, .pastes = pasteAreas};
    return queue_batch(channelDesc, srcBatchPicDescs, roiNums, size, dstBatchPicDescs, request,
                       stream);
}

aclError acldvppVpcBatchCropResizePasteAsync(
    acldvppChannelDesc *channelDesc, acldvppBatchPicDesc *srcBatchPicDescs, uint32_t *roiNums,
    uint32_t size, acldvppBatchPicDesc *dstBatchPicDescs, acldvppRoiConfig *cropAreas[],
    acldvppRoiConfig *pasteAreas[], acldvppResizeConfig *resizeConfig, aclrtStream stream)
{
    SA_ENTER();
    SA_REQUIRE(cropAreas);
    SA_REQUIRE(pasteAreas);
    sa_vpc_request request = {.crops = cropAreas, .pastes = pasteAreas, .resize = &resizeConfig};
    return queue_batch(channelDesc, srcBatchPicDescs, roiNums, size, dstBatchPicDescs, request,
                       stream);
}

aclError acldvppVpcBatchCropResizeMakeBorderAsync(
    acldvppChannelDesc *channelDesc, acldvppBatchPicDesc *srcBatchPicDescs, uint32_t *roiNums,
    uint32_t size, acldvppBatchPicDesc *dstBatchPicDescs, acldvppRoiConfig **cropAreas,
    acldvppBorderConfig **borderCfgs, acldvppResizeConfig *resizeConfig, aclrtStream stream)
{
    SA_ENTER();
    SA_REQUIRE(cropAreas);
    SA_REQUIRE(borderCfgs);
    sa_vpc_request request = {.crops = cropAreas, .resize = &resizeConfig, .borders = borderCfgs};
    return queue_batch(channelDesc, srcBatchPicDescs, roiNums, size, dstBatchPicDescs, request,
                       stream);
}

aclError acldvppVpcConvertColorAsync(acldvppChannelDesc *channelDesc, acldvppPicDesc *inputDesc,
                                     acldvppPicDesc *outputDesc, aclrtStream stream)
{
    SA_ENTER();
    sa_vpc_request request = {.work = SA_VPC_CONVERT};
    return queue_one(channelDesc, inputDesc, outputDesc, request, stream);
}

aclError acldvppVpcMakeBorderAsync(const acldvppChannelDesc *channelDesc,
                                   const acldvppPicDesc *inputDesc, acldvppPicDesc *outputDesc,
                                   const acldvppBorderConfig *borderConfig, aclrtStream stream)
{
    SA_ENTER();
    sa_vpc_request request = {.work = SA_VPC_BORDER,
                              .borders = (acldvppBorderConfig *const *)&borderConfig};
    return queue_one(channelDesc, inputDesc, outputDesc, request, stream);
}
