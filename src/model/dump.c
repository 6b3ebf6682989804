#include "model/dump.h"

#include <stdio.h>
#include <unistd.h>

#include "aipp/preview.h"
#include "base/log.h"
#include "base/output_file.h"
#include "base/resource.h"
#include "base/settings.h"
#include "image/codec.h"
#include "model/run.h"
#include "tensor/npy.h"

static sa_aipp_xy size_of(const sa_aipp_settings *settings)
{
    return sa_aipp_output_size(&settings->common, sa_aipp_image_at(settings, 0));
}

aclError sa_dump_tensor(const char *path, const sa_aipp_settings *settings,
                        const sa_aipp_tensor *tensor)
{
    int64_t dims[4];
    sa_aipp_tensor_dims(tensor, size_of(settings), dims);
    return sa_npy_save(path, tensor->type, dims, SA_COUNT(dims), tensor->data);
}

aclError sa_dump_picture(const char *path, const sa_aipp_settings *settings,
                         const sa_aipp_tensor *tensor, size_t image)
{
    sa_aipp_xy size = size_of(settings);
    bool grey = sa_aipp_preview_channels(tensor) == 1;
    sa_image picture = {.layout = sa_layout_of(grey ? PIXEL_FORMAT_YUV_400 : PIXEL_FORMAT_RGB_888),
                        .width = (uint32_t)size.w,
                        .height = (uint32_t)size.h,
                        .height_stride = (uint32_t)size.h};
    picture.width_stride = sa_image_row_bytes(&picture);
    if (!(picture.data = sa_calloc((size_t)size.w * (size_t)size.h, picture.layout->pixel_bytes)))
        return SA_NO_MEMORY_FOR("the picture");
    sa_aipp_preview(settings, tensor, image, picture.data);
    sa_buffer file = {0};
    aclError status = sa_png_encode(&picture, &file);
    sa_free(picture.data);
    if (status == ACL_SUCCESS)
        return sa_file_save(path, &file);
    sa_buffer_free(&file);
    return status;
}

// Dynamic settings too are written as a static config, so that `softacl aipp` can replay them.
static aclError dump_config(const char *path, const sa_aipp_settings *settings, size_t image)
{
    sa_aipp_op op = {.mode = SA_AIPP_STATIC,
                     .settings = {settings->common, .every = *sa_aipp_image_at(settings, image)}};
    sa_buffer file = {0};
    sa_aipp_op_write(&op, &file);
    return sa_file_save(path, &file);
}

// Names hold numbers only: a tensor's name could lead out of the folder.
static aclError dump_input(const sa_run *run, size_t input, const sa_aipp_settings *settings,
                           const sa_aipp_tensor *tensor)
{
    char path[PATH_MAX + 128];
    int stem =
        snprintf(path, sizeof path, "%s/pid%d-model%u-run%u-input%zu",
                 sa_settings_get()->dump_folder, getpid(), run->model->id, run->dump_number, input);
    char *ending = path + stem;
    size_t room = sizeof path - (size_t)stem;
    snprintf(ending, room, ".npy");
    SA_TRY(sa_dump_tensor(path, settings, tensor));
    for (size_t image = 0; image < tensor->batch && image < SA_DUMP_IMAGES; image++) {
        snprintf(ending, room, "-image%zu.png", image);
        SA_TRY(sa_dump_picture(path, settings, tensor, image));
        snprintf(ending, room, "-image%zu.cfg", image);
        SA_TRY(dump_config(path, settings, image));
    }
    return ACL_SUCCESS;
}

void sa_dump_aipp(sa_run *run, size_t input, const sa_aipp_settings *settings,
                  const sa_aipp_tensor *tensor)
{
    if (!sa_settings_get()->dump_folder[0])
        return;
    if (run->dump_number == 0 && atomic_load(&run->model->dumped_runs) < SA_DUMP_RUNS)
        run->dump_number = atomic_fetch_add(&run->model->dumped_runs, 1) + 1;
    if (run->dump_number == 0 || run->dump_number > SA_DUMP_RUNS)
        return;
    sa_capture capture; // The run succeeds, so it must leave no message.
    sa_capture_begin(&capture);
    aclError status = dump_input(run, input, settings, tensor);
    sa_capture_end(&capture);
    if (status != ACL_SUCCESS)
        SA_WARN_ONCE("SOFTACL_DUMP: %s. The run goes on, and further failures are not reported",
                     capture.message);
}
