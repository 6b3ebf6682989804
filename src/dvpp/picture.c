#include "dvpp/picture.h"

#include <stdio.h>

#include "base/arith.h"
#include "base/error.h"
#include "dvpp/buffers.h"

aclError sa_picture_take(sa_picture *picture, const acldvppPicDesc *handle, const char *argument,
                         int index)
{
    snprintf(picture->name, sizeof picture->name, index < 0 ? "%s" : "%s[%d]", argument, index);
    picture->desc = sa_handle_get(handle, &sa_pic_desc_type, picture->name);
    if (!picture->desc)
        return ACL_ERROR_INVALID_PARAM;
    sa_lock(picture->desc);
    sa_pic_fields fields = picture->desc->fields;
    sa_unlock(picture->desc);
    picture->handle = handle;
    picture->given = fields;
    picture->image = (sa_image){.layout = sa_layout_of(fields.format),
                                .width = fields.width,
                                .height = fields.height,
                                .width_stride = fields.width_stride,
                                .height_stride = fields.height_stride};
    return ACL_SUCCESS;
}

aclError sa_picture_take_input(sa_picture *picture, const acldvppPicDesc *handle,
                               const char *argument, int index)
{
    SA_TRY(sa_picture_take(picture, handle, argument, index));
    sa_check_object(picture->name, SA_USE_READ, sa_pic_key_address(handle, SA_PIC_KEY_UNSET));
    return ACL_SUCCESS;
}

void sa_picture_release(sa_picture *picture)
{
    sa_release(picture->desc);
    picture->desc = NULL;
}

aclError sa_picture_check_shape(const sa_picture *picture, uint32_t min_side)
{
    const sa_image *image = &picture->image;
    if (!image->layout && picture->given.format != PIXEL_FORMAT_UNKNOWN)
        sa_check_unsupported("%s has format %d, which softacl lacks", picture->name,
                             (int)picture->given.format);
    if (!image->layout)
        return SA_FAIL(ACL_ERROR_FORMAT_NOT_MATCH,
                       "%s has format %d; it must be from 0 (YUV_400) to 17 (BGRA_8888)",
                       picture->name, (int)picture->given.format);
    if (sa_min(image->width, image->height) < min_side ||
        sa_max(image->width, image->height) > SA_IMAGE_MAX_SIDE)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "%s is %ux%u; its width and height must be from %u to %d", picture->name,
                       image->width, image->height, min_side, SA_IMAGE_MAX_SIDE);
    return ACL_SUCCESS;
}

static const char *size_formula(const sa_layout *layout)
{
    if (!sa_layout_is_semiplanar(layout))
        return "";
    return layout->shift_y ? " * 3 / 2" : layout->shift_x ? " * 2" : " * 3";
}

aclError sa_picture_check_room(const sa_picture *picture)
{
    const sa_image *image = &picture->image;
    const sa_layout *layout = image->layout;
    if (image->width_stride < sa_image_row_bytes(image))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "%s has width stride %u; it counts bytes, and must be at least %u for %u "
                       "pixels of %s",
                       picture->name, image->width_stride, sa_image_row_bytes(image), image->width,
                       layout->name);
    if (image->height_stride < image->height)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "%s has height stride %u; it must be at least the height, %u", picture->name,
                       image->height_stride, image->height);
    if (image->height_stride & layout->shift_y)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "%s has height stride %u; it must be even for %s",
                       picture->name, image->height_stride, layout->name);
    if (picture->given.size < sa_image_bytes(image))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "%s has size %u, but %s at strides %ux%u needs %zu bytes. Allocate width "
                       "stride * height stride%s, and set that size",
                       picture->name, picture->given.size, layout->name, image->width_stride,
                       image->height_stride, sa_image_bytes(image), size_formula(layout));
    return ACL_SUCCESS;
}

bool sa_picture_splits_chroma(const sa_picture *picture)
{
    const sa_image *image = &picture->image;
    return (image->width & image->layout->shift_x) || (image->height & image->layout->shift_y);
}

aclError sa_picture_open(sa_picture *picture, sa_span *span, size_t bytes, sa_access access)
{
    if (!picture->given.data)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "%s has NULL data; set it with acldvppSetPicDescData", picture->name);
    // All of the stated size must lie in the block, although the task may use less.
    SA_TRY(
        sa_dvpp_open_buffer(span, picture->name, picture->given.data, picture->given.size, access));
    span->size = bytes;
    picture->image.data = span->data;
    return ACL_SUCCESS;
}

void sa_picture_write_back(const sa_picture *picture, aclError status)
{
    const sa_image *image = &picture->image;
    sa_pic_fields *fields = &picture->desc->fields;
    unsigned back = status == ACL_SUCCESS ? picture->write_back : 0;
    sa_lock(picture->desc);
    fields->ret_code = status != ACL_SUCCESS;
    if (back & SA_BACK_STRIDES) {
        fields->width_stride = image->width_stride;
        fields->height_stride = image->height_stride;
    }
    if (back & SA_BACK_SIDES) {
        fields->width = image->width;
        fields->height = image->height;
    }
    if (back & SA_BACK_FORMAT_AND_BYTES) {
        fields->format = image->layout->format;
        fields->has_format = true;
        fields->size = (uint32_t)sa_image_bytes(image);
    }
    sa_unlock(picture->desc);
}
