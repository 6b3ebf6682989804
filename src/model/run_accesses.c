// Tells checked mode what a run accesses, and what about its images looks wrong.

#include "aipp/colour.h"
#include "aipp/review.h"
#include "base/arith.h"
#include "model/review.h"
#include "model/run.h"
#include "om/review.h"
#include "tensor/dtype.h"

// Programs round tiny buffers up, so the size of one says nothing.
enum { LEAST_TELLING_SIZE = 64 };

// A tensor of images, whose every element the model is sure to use.
static void describe_planar_images(const sa_run *run, size_t index)
{
    const sa_span *span = &run->spans[index];
    const size_t batch = (size_t)run->workspace->tensors[index].dims[0];
    for (size_t i = 0; i < batch; i++) {
        const size_t size = span->size / batch;
        const sa_strided_access image = {span->name,
                                         .address = (const char *)span->address + i * size, size};
        sa_accesses_add_image_part(run->accesses, &image, image.address, size);
    }
}

static void review_buffer_size(const sa_run *run, size_t index)
{
    const sa_engine_tensor *tensor = &run->workspace->tensors[index];
    const sa_io_desc *io = &run->signature->input_descs[index];
    const size_t stated = run->slots[index].stated, used = run->spans[index].size;
    const bool is_narrow = io->aipp || io->type == ACL_FLOAT16 || io->type == ACL_BF16 ||
                           io->type == ACL_UINT8 || io->type == ACL_INT8;
    if (is_narrow && stated > used && stated != io->size && used >= LEAST_TELLING_SIZE &&
        stated == tensor->size / sa_dtype_size(tensor->type) * sizeof(float))
        sa_check_note(SA_SUSPICIOUS,
                      "only the first bytes are used, as they are; convert the data, or convert "
                      "the model for float32",
                      "the buffer of %s has %zu bytes, which is the size of float32 data, and the "
                      "input takes %zu of %s",
                      io->label, stated, used,
                      io->aipp ? "8-bit pixels for AIPP" : sa_dtype_name(io->type));
}

void sa_run_describe(const sa_run *run, bool succeeded)
{
    const sa_signature *signature = run->signature;
    // On a chip each run writes the model's one workspace. Unloading waits for this address too.
    sa_accesses_add_range(run->accesses, "the model's workspace", SA_USE_WRITE, run->model, 1);
    if (!succeeded || !run->accesses)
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
    for (size_t i = 0; i < signature->input_count; i++) {
        if (sa_io_looks_like_picture(&signature->input_descs[i]))
            describe_planar_images(run, i);
        review_buffer_size(run, i);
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

static bool has_chroma_plane(const sa_picture_use *use)
{
    return use->pixels == SA_PICTURE_NV12 || use->pixels == SA_PICTURE_NV21;
}

static void describe_crop(sa_access_set *accesses, const sa_picture_use *use, sa_aipp_xy start,
                          size_t pixel_bytes)
{
    const size_t left = (size_t)start.w * pixel_bytes, top = (size_t)start.h;
    const char *origin = (const char *)use->address + left;
    sa_strided_access part = {use->name,
                              .address = origin + top * use->row_bytes,
                              use->width * pixel_bytes - left,
                              1,
                              {use->height - top},
                              {use->row_bytes}};
    sa_accesses_add_image_part(accesses, &part, use->address, use->size);
    if (!has_chroma_plane(use))
        return;
    part.address = origin + (use->plane_rows + top / 2) * use->row_bytes;
    part.counts[0] /= 2;
    sa_accesses_add_image_part(accesses, &part, use->address, use->size);
}

// These are the strides that DVPP writes.
static void review_padding(const sa_run *run, size_t index, const sa_picture_use *use,
                           size_t pixel_bytes, bool is_yuv)
{
    static const size_t across[] = {16, 64, 128}, down[] = {2, 16};
    const size_t stated = run->slots[index].stated,
                 batch = (size_t)run->workspace->tensors[index].dims[0];
    for (size_t i = 0;
         i < SA_COUNT(across) * SA_COUNT(down) && stated != run->signature->input_descs[index].size;
         i++) {
        const size_t width = sa_div_up(use->row_bytes / pixel_bytes, across[i / 2]) * across[i / 2];
        const size_t rows = sa_div_up(use->plane_rows, down[i % 2]) * down[i % 2];
        const bool shifts = width * pixel_bytes > use->row_bytes ||
                            (rows > use->plane_rows && (has_chroma_plane(use) || batch > 1));
        if (shifts && stated == batch * width * pixel_bytes * rows * (is_yuv ? 3 : 2) / 2) {
            sa_check_note(SA_SUSPICIOUS,
                          "AIPP knows no stride; if the rows are padded, make the strides its "
                          "source size, and crop",
                          "the buffer of %s has %zu bytes, which is the size at strides %zux%zu, "
                          "and AIPP reads it as %zux%zu",
                          use->name, stated, width, rows, use->row_bytes / pixel_bytes,
                          use->plane_rows);
            return;
        }
    }
}

static void review_dynamic(const sa_run *run, const sa_aipp_settings *settings,
                           const sa_aipp_tensor *tensor, const char *name)
{
    bool resizes = false, reshapes = false;
    for (size_t i = 0; i < tensor->batch; i++) {
        const sa_aipp_image *image = sa_aipp_image_at(settings, i);
        resizes |= image->resize;
        reshapes |= image->crop || image->padding;
    }
    const bool is_named = sa_named_family(run->signature) != SA_FAMILY_UNKNOWN;
    if (is_named && resizes)
        sa_check_named_chip_limit(
            "AIPP resizes %s, which no Ascend chip does; resize it with VPC first", name);
    if (is_named && reshapes && run->signature->gear_kind == SA_GEARS_SIZE)
        sa_check_named_chip_limit("dynamic AIPP crops or pads %s, which a chip refuses in a model "
                                  "with image-size gears; do that with VPC first",
                                  name);
    sa_buffer remarks = {0};
    sa_aipp_review(settings, tensor, &remarks);
    sa_model_note_slips(&remarks);
}

void sa_run_describe_images(sa_run *run, size_t index, const sa_aipp_settings *settings,
                            const sa_aipp_tensor *tensor)
{
    static const sa_picture_kind by_bytes[] = {
        [1] = SA_PICTURE_GREY, [3] = SA_PICTURE_THREE_BYTES, [4] = SA_PICTURE_FOUR_BYTES};
    const sa_aipp_common *common = &settings->common;
    const sa_span *span = &run->spans[index];
    int64_t picture[3], stored[3];
    sa_aipp_source_dims(common, picture, stored);
    sa_picture_use use = {.name = span->name,
                          .size = sa_aipp_source_bytes(common),
                          .pixels = by_bytes[stored[2]],
                          .format = sa_aipp_format_name(common->format),
                          .row_bytes = (size_t)(stored[1] * stored[2]),
                          .plane_rows = (size_t)picture[0],
                          .by_aipp = true};
    if (common->format == ACL_YUV420SP_U8 && uses_chroma(common, tensor->channels)) {
        use.pixels = sa_aipp_expects_nv21(common) ? SA_PICTURE_NV21 : SA_PICTURE_NV12;
        use.format = use.pixels == SA_PICTURE_NV21 ? "NV21" : "NV12";
    }
    for (size_t i = 0; i < tensor->batch; i++) {
        const sa_aipp_image *image = sa_aipp_image_at(settings, i);
        sa_aipp_xy start = image->crop ? image->crop_start : (sa_aipp_xy){0};
        sa_aipp_xy size = sa_aipp_cropped_size(common, image);
        use.address = (const uint8_t *)span->address + i * use.size;
        use.data = span->data + i * use.size;
        use.width = (size_t)start.w + (size_t)size.w;
        use.height = (size_t)start.h + (size_t)size.h;
        sa_accesses_add_picture(run->accesses, &use, false);
        describe_crop(run->accesses, &use, start, (size_t)stored[2]);
    }
    review_padding(run, index, &use, (size_t)stored[2], common->format == ACL_YUV420SP_U8);
    if (settings->images)
        review_dynamic(run, settings, tensor, span->name);
}
