// aclmdlExecute as a program calls it.
#include "model.h"

#include "../repeat.h"

enum { PARAMETER_INPUT = 1 };

static bool add_buffer(aclmdlDataset *dataset, void *data, size_t size)
{
    return aclmdlAddDatasetBuffer(dataset, aclCreateDataBuffer(data, size)) == ACL_SUCCESS;
}

static void destroy_dataset(aclmdlDataset *dataset)
{
    for (size_t i = 0; i < aclmdlGetDatasetNumBuffers(dataset); i++)
        aclDestroyDataBuffer(aclmdlGetDatasetBuffer(dataset, i));
    aclmdlDestroyDataset(dataset);
}

static bool describe_image(aclmdlAIPP *aipp, const image_work *work, uint64_t image)
{
    const rectangle crop = work->crop, picture = work->picture;
    const int *mean = work->mean;
    const float *factor = work->factor;
    const bool cropped = crop.width != work->source_width || crop.height != work->source_height;
    const bool resized = crop.width != picture.width || crop.height != picture.height;
    return !aclmdlSetAIPPCropParams(aipp, cropped, crop.left, crop.top, crop.width, crop.height,
                                    image) &&
           !aclmdlSetAIPPScfParams(aipp, resized, crop.width, crop.height, picture.width,
                                   picture.height, image) &&
           !aclmdlSetAIPPDtcPixelMean(aipp, mean[0], mean[1], mean[2], 0, image) &&
           !aclmdlSetAIPPPixelVarReci(aipp, factor[0], factor[1], factor[2], 1, image);
}

static bool describe_batch(aclmdlAIPP *aipp, const image_work *work)
{
    for (int image = 0; image < work->images; image++)
        if (!describe_image(aipp, work, image))
            return false;
    // The matrix is BT.601 of narrow range, which is what the peers apply.
    return !aclmdlSetAIPPInputFormat(aipp, work->format) &&
           !aclmdlSetAIPPSrcImageSize(aipp, work->source_width, work->source_height) &&
           !aclmdlSetAIPPAxSwapSwitch(aipp, work->format == ACL_XRGB8888_U8) &&
           !aclmdlSetAIPPCscParams(aipp, work->is_nv12, 298, 0, 409, 298, -100, -208, 298, 516, 0,
                                   0, 0, 0, 16, 128, 128);
}

static bool set_dynamic_aipp(model_job *job, const image_work *work)
{
    size_t size;
    aclmdlAIPP *aipp = aclmdlCreateAIPP(work->images);
    const bool done = !aclmdlGetAippDataSize(work->images, &size) &&
                      !aclrtMalloc(&job->parameters, size, ACL_MEM_MALLOC_HUGE_FIRST) &&
                      add_buffer(job->inputs, job->parameters, size) &&
                      describe_batch(aipp, work) &&
                      !aclmdlSetInputAIPP(job->model, job->inputs, PARAMETER_INPUT, aipp);
    aclmdlDestroyAIPP(aipp);
    return done;
}

bool model_job_open(model_job *job, const model_work *work)
{
    *job = (model_job){work->model, aclmdlCreateDataset(), aclmdlCreateDataset(), NULL};
    return add_buffer(job->inputs, work->input, work->input_size) &&
           add_buffer(job->outputs, work->output, work->output_size) &&
           (!work->dynamic_aipp || set_dynamic_aipp(job, work->dynamic_aipp));
}

void model_job_close(model_job *job)
{
    destroy_dataset(job->inputs);
    destroy_dataset(job->outputs);
    if (job->parameters)
        aclrtFree(job->parameters);
}

bool model_job_execute(const model_job *job)
{
    return aclmdlExecute(job->model, job->inputs, job->outputs) == ACL_SUCCESS;
}

static bool step(const void *job, turn part)
{
    (void)part;
    return model_job_execute(job);
}

double time_softacl_model(const model_work *work, batch run)
{
    model_job job;
    const double seconds = model_job_open(&job, work) ? repeat(step, &job, run) : -1;
    model_job_close(&job);
    return seconds;
}
