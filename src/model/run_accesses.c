// Tells checked mode what a run accesses.

#include "aipp/colour.h"
#include "model/run.h"

void sa_run_describe(const sa_run *run, bool succeeded)
{
    const sa_signature *signature = run->signature;
    if (run->queued) // Unloading waits for the users of this address.
        sa_accesses_add_range(run->accesses, "the model", SA_USE_READ, run->model, 1);
    if (!succeeded)
        return;
    for (size_t i = 0; i < run->span_count; i++) {
        const sa_span *span = &run->spans[i];
        sa_use use = i < signature->input_count        ? SA_USE_MODEL_INPUT
                     : i < signature->input_desc_count ? SA_USE_READ
                                                       : SA_USE_WRITE;
        if (run->slots[i].allocated && span->block)
            sa_accesses_add_block(run->accesses, span->block->shadow);
        sa_accesses_add_range(run->accesses, span->name, use, span->address, span->size);
    }
    if (run->queued && signature->describes_outputs)
        sa_accesses_add_range(run->accesses, "the output dataset", SA_USE_WRITE,
                              run->outputs_handle, 1);
}

static bool uses_chroma(const sa_aipp_common *common, size_t channels)
{
    for (size_t row = 0; row < channels && row < 3; row++)
        if (common->csc ? common->matrix[row][1] || common->matrix[row][2] : row > 0)
            return true;
    return false;
}

void sa_run_describe_images(sa_run *run, size_t index, const sa_aipp_settings *settings)
{
    static const sa_picture_kind by_bytes[] = {
        [1] = SA_PICTURE_GREY, [3] = SA_PICTURE_THREE_BYTES, [4] = SA_PICTURE_FOUR_BYTES};
    const sa_aipp_common *common = &settings->common;
    const sa_span *span = &run->spans[index];
    const int64_t *dims = run->workspace->tensors[index].dims;
    int64_t picture[3], stored[3];
    sa_aipp_source_dims(common, picture, stored);
    sa_picture_use use = {.name = span->name,
                          .size = sa_aipp_source_bytes(common),
                          .pixels = by_bytes[stored[2]],
                          .format = sa_aipp_format_name(common->format),
                          .row_bytes = (size_t)(stored[1] * stored[2]),
                          .plane_rows = (size_t)picture[0],
                          .by_aipp = true};
    if (common->format == ACL_YUV420SP_U8 &&
        uses_chroma(common, (size_t)dims[sa_input_axes(&run->signature->inputs[index]).c])) {
        use.pixels = sa_aipp_expects_nv21(common) ? SA_PICTURE_NV21 : SA_PICTURE_NV12;
        use.format = use.pixels == SA_PICTURE_NV21 ? "NV21" : "NV12";
    }
    bool resizes = false;
    for (size_t i = 0; i < (size_t)dims[0]; i++) {
        const sa_aipp_image *image = sa_aipp_image_at(settings, i);
        sa_aipp_xy start = image->crop ? image->crop_start : (sa_aipp_xy){0};
        sa_aipp_xy size = sa_aipp_cropped_size(common, image);
        use.address = (const uint8_t *)span->address + i * use.size;
        use.data = span->data + i * use.size;
        use.width = (size_t)start.w + (size_t)size.w;
        use.height = (size_t)start.h + (size_t)size.h;
        sa_accesses_add_picture(run->accesses, &use, false);
        resizes |= image->resize;
    }
    if (resizes)
        sa_check_chip_limit("AIPP resizes %s, which no Ascend chip does; resize it with VPC first",
                            span->name);
}
