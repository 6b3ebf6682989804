// From a JPEG to a model's result, as Ascend programs do it: decode, resize with VPC, execute.
#include "../repeat.h"
#include "acl/ops/acl_dvpp.h"
#include "model.h"

typedef struct jpeg_job {
    const jpeg_work *work;
    acldvppChannelDesc *channel;
    acldvppResizeConfig *resize;
    acldvppPicDesc *decoded, *scaled;
    model_job model;
} jpeg_job;

// An NV12 picture. Decoding fills in the size of one that is given as 0.
static acldvppPicDesc *picture_at(void *data, size_t size, uint32_t width, uint32_t height)
{
    acldvppPicDesc *picture = acldvppCreatePicDesc();
    acldvppSetPicDescData(picture, data);
    acldvppSetPicDescSize(picture, size);
    acldvppSetPicDescFormat(picture, PIXEL_FORMAT_YUV_SEMIPLANAR_420);
    acldvppSetPicDescWidth(picture, width);
    acldvppSetPicDescWidthStride(picture, width);
    acldvppSetPicDescHeight(picture, height);
    acldvppSetPicDescHeightStride(picture, height);
    return picture;
}

static bool step(const void *context, turn part)
{
    (void)part;
    const jpeg_job *job = context;
    const jpeg_work *work = job->work;
    return !acldvppJpegDecodeAsync(job->channel, work->jpeg, work->jpeg_size, job->decoded,
                                   work->stream) &&
           !aclrtSynchronizeStream(work->stream) &&
           !acldvppVpcResizeAsync(job->channel, job->decoded, job->scaled, job->resize,
                                  work->stream) &&
           !aclrtSynchronizeStream(work->stream) && model_job_execute(&job->model);
}

double time_softacl_jpeg(const jpeg_work *work, batch run)
{
    jpeg_job job = {
        .work = work,
        .channel = acldvppCreateChannelDesc(),
        .resize = acldvppCreateResizeConfig(),
        .decoded = picture_at(work->decoded, work->decoded_size, 0, 0),
        .scaled = picture_at(work->model->input, work->model->input_size, work->scaled_width,
                             work->scaled_height),
    };
    double seconds = -1;
    if (model_job_open(&job.model, work->model) && !acldvppCreateChannel(job.channel)) {
        seconds = repeat(step, &job, run);
        acldvppDestroyChannel(job.channel);
    }
    model_job_close(&job.model);
    acldvppDestroyPicDesc(job.scaled);
    acldvppDestroyPicDesc(job.decoded);
    acldvppDestroyResizeConfig(job.resize);
    acldvppDestroyChannelDesc(job.channel);
    return seconds;
}
