#include "dvpp/video/vdec_output.h"

#include "base/arith.h"
#include "dvpp/accesses.h"
#include "dvpp/profile.h"

static void warn_of_limits(const sa_image *image)
{
    const uint32_t most = sa_settings_get()->family == SA_FAMILY_310B ? 8192 : 4096;
    if (image->width < 10 || image->height < 6 || sa_max(image->width, image->height) > most)
        sa_check_chip_limit("output is %ux%u, and %s writes from 10x6 to %ux%u", image->width,
                            image->height, sa_dvpp_chip(), most, most);
    if (image->layout->colours == SA_RGB && sa_dvpp_first_generation())
        sa_check_chip_limit("output is %s, and %s decodes only to NV12 and NV21",
                            image->layout->name, sa_dvpp_chip());
}

static aclError check_room(const sa_picture *output)
{
    const sa_image *image = &output->image;
    if (output->given.size < sa_image_bytes(image))
        sa_video_misuse("allocate that much, and set it as the size",
                        "output has size %u, and %s of %ux%u at strides %ux%u needs %zu bytes",
                        output->given.size, image->layout->name, image->width, image->height,
                        image->width_stride, image->height_stride, sa_image_bytes(image));
    warn_of_limits(image);
    return sa_picture_check_room(output);
}

static aclError check_geometry(const sa_picture *output)
{
    const sa_image *image = &output->image;
    const int set =
        !!image->width + !!image->height + !!image->width_stride + !!image->height_stride;
    if (set == 0)
        return ACL_SUCCESS;
    if (set < 4)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "output is %ux%u at strides %ux%u; set all four to scale, or none",
                       image->width, image->height, image->width_stride, image->height_stride);
    SA_TRY(sa_picture_check_shape(output, 1));
    return check_room(output);
}

aclError sa_vdec_output_open(sa_video_send *send, const acldvppPicDesc *output,
                             const sa_vdec_settings *settings)
{
    sa_picture *picture = &send->picture;
    SA_TRY(sa_picture_take(picture, output, "output", -1));
    const acldvppPixelFormat format =
        picture->given.has_format ? picture->given.format : settings->format;
    if (!sa_vdec_writes(format))
        return SA_FAIL(ACL_ERROR_RT_AICPU_EXCEPTION,
                       "output has format %d; it must be " SA_VDEC_FORMATS "%s", (int)format,
                       picture->given.ret_code ? ". A frame that fails clears it, so set it again"
                                               : "");
    picture->image.layout = sa_layout_of(format);
    picture->write_back = SA_BACK_STRIDES | SA_BACK_SIDES | SA_BACK_FORMAT_AND_BYTES;
    SA_TRY(check_geometry(picture));
    return sa_picture_open(
        picture, &send->pixels,
        picture->image.width ? sa_image_bytes(&picture->image) : picture->given.size, SA_WRITE);
}

void sa_vdec_output_describe(const sa_video_send *send, sa_access_set *accesses)
{
    const sa_picture *picture = &send->picture;
    sa_accesses_add_range(accesses, "output", SA_USE_WRITE, send->pixels.address,
                          send->pixels.size);
    // A description that has its size keeps it, so only RetCode is yet to come.
    sa_accesses_add_range(accesses, "output", SA_USE_WRITE, picture->handle,
                          picture->image.width ? 1 : SA_PIC_KEY_UNSET + 1);
}

static void warn_of_stream_size(const sa_video_frame *frame, acldvppStreamFormat type)
{
    const bool is_310b = sa_settings_get()->family == SA_FAMILY_310B;
    const uint32_t tallest = is_310b ? 8192 : 4096,
                   widest = is_310b && type == H265_MAIN_LEVEL ? 5400 : tallest;
    if (sa_min(frame->width, frame->height) < 128 || frame->width > widest ||
        frame->height > tallest)
        sa_check_chip_limit("the stream is %ux%u, and %s decodes from 128x128 to %ux%u",
                            frame->width, frame->height, sa_dvpp_chip(), widest, tallest);
}

// A retained block keeps its storage, but memory that was lent or mapped may have been taken back.
static aclError require_storage(sa_span *pixels, size_t size)
{
    bool freed;
    SA_SCOPED sa_block *now = sa_memory_find(pixels->address, &freed);
    if (pixels->block->kind == SA_BLOCK_LENT && !now)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "output was lent memory, and has been returned");
    return sa_span_resize(pixels, size, ACL_ERROR_INVALID_PARAM);
}

aclError sa_vdec_output_fill(sa_video_send *send, const sa_video_frame *frame,
                             const sa_vdec_settings *settings, sa_buffer *scratch)
{
    sa_image *image = &send->picture.image;
    warn_of_stream_size(frame, settings->type);
    if (!image->width) {
        image->width = frame->width;
        image->height = frame->height;
        image->width_stride = sa_side_up(frame->width, 16) * image->layout->pixel_bytes;
        image->height_stride = sa_side_up(frame->height, 2);
        SA_TRY(check_room(&send->picture));
    }
    SA_TRY(require_storage(&send->pixels, sa_image_bytes(image)));
    return sa_video_frame_write(frame, image, settings->matrix, scratch);
}

void sa_vdec_output_write_back(const sa_video_send *send, uint32_t ret_code)
{
    const sa_picture *picture = &send->picture;
    SA_SCOPED sa_access_set *accesses = sa_video_send_accesses(send);
    if (ret_code == 0) {
        sa_picture_write_back(picture, ACL_SUCCESS);
        sa_dvpp_holds_picture(accesses, picture);
    } else {
        sa_pic_fields *fields = &picture->desc->fields;
        sa_lock(picture->desc);
        *fields = (sa_pic_fields){fields->data, .has_format = true, .size = fields->size,
                                  .ret_code = ret_code};
        sa_unlock(picture->desc);
        sa_accesses_mark_failed_frame(accesses, send->pixels.address, send->pixels.size);
    }
    sa_check_done(accesses);
}
