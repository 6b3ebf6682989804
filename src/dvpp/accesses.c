#include "dvpp/accesses.h"

#include "base/arith.h"

// Bytes after a file's end are never used, so only its start is sure to need writing.
void sa_dvpp_reads_file(sa_access_set *accesses, const sa_span *file)
{
    size_t start = sa_min(file->size, 8);
    sa_accesses_add_range(accesses, file->name, SA_USE_OPERAND, file->address, start);
    sa_accesses_add_range(accesses, file->name, SA_USE_READ, (const char *)file->address + start,
                          file->size - start);
}

static sa_picture_kind pixels_of(const sa_layout *layout)
{
    if (layout->colours == SA_GREY)
        return SA_PICTURE_GREY;
    if (layout->shift_y)
        return layout->offsets[1] == 0 ? SA_PICTURE_NV12 : SA_PICTURE_NV21;
    static const sa_picture_kind by_bytes[] = {[1] = SA_PICTURE_OTHER_PLANES,
                                               [2] = SA_PICTURE_OTHER,
                                               [3] = SA_PICTURE_THREE_BYTES,
                                               [4] = SA_PICTURE_FOUR_BYTES};
    return by_bytes[layout->pixel_bytes];
}

static sa_picture_use use_of(const sa_picture *picture, size_t width, size_t height)
{
    const sa_image *image = &picture->image;
    return (sa_picture_use){.name = picture->name,
                            .address = picture->given.data,
                            .data = image->data,
                            .size = sa_image_bytes(image),
                            .pixels = pixels_of(image->layout),
                            .format = image->layout->name,
                            .row_bytes = image->width_stride,
                            .plane_rows = image->height_stride,
                            .width = width,
                            .height = height,
                            .by_encoder = picture->is_encoded};
}

// Plane 0 or 1, at the address that the program holds.
static sa_component plane_of(const sa_picture *picture, unsigned index)
{
    sa_image image = picture->image;
    image.data = picture->given.data;
    return sa_image_plane(&image, index);
}

// Padding that no one writes must not count as unwritten when a model is given the whole buffer.
static void initialise_padding(sa_access_set *accesses, const sa_component *plane, sa_rect whole,
                               sa_extent rows)
{
    sa_accesses_mark_initialised(
        accesses,
        &(sa_strided_access){.address = sa_component_at(plane, whole.x.length, rows.start),
                             .size = plane->stride - (size_t)whole.x.length * plane->step,
                             .rank = 1,
                             .counts = {rows.length},
                             .strides = {plane->stride}});
    if (plane->rows > whole.y.length)
        sa_accesses_mark_initialised(
            accesses, &(sa_strided_access){.address = sa_component_at(plane, 0, whole.y.length),
                                           .size = (plane->rows - whole.y.length) * plane->stride});
}

static void add_rect(sa_access_set *accesses, const sa_picture *picture, sa_rect rect, sa_use use,
                     bool with_chroma)
{
    const sa_image *image = &picture->image;
    rect = sa_image_clip(image, rect);
    unsigned planes = with_chroma && sa_layout_is_semiplanar(image->layout) ? 2 : 1;
    for (unsigned i = 0; i < planes && rect.x.length > 0 && rect.y.length > 0; i++) {
        sa_component plane = plane_of(picture, i);
        sa_rect part = sa_component_samples(&plane, rect);
        size_t columns = sa_min(part.x.length, plane.columns - part.x.start);
        sa_accesses_add(accesses, &(sa_strided_access){.name = picture->name,
                                                       .use = use,
                                                       .address = sa_component_at(
                                                           &plane, part.x.start, part.y.start),
                                                       .size = columns * plane.step,
                                                       .rank = 1,
                                                       .counts = {part.y.length},
                                                       .strides = {plane.stride}});
        if (use == SA_USE_WRITE)
            initialise_padding(accesses, &plane,
                               sa_component_samples(&plane, sa_image_whole(image)), part.y);
    }
}

void sa_dvpp_reads_rect(sa_access_set *accesses, const sa_picture *input, sa_rect rect,
                        bool with_chroma)
{
    add_rect(accesses, input, rect, SA_USE_OPERAND, with_chroma);
    sa_picture_use use = use_of(input, rect.x.start + rect.x.length, rect.y.start + rect.y.length);
    sa_accesses_add_picture(accesses, &use, false);
}

void sa_dvpp_writes_rect(sa_access_set *accesses, const sa_picture *output, sa_rect rect)
{
    add_rect(accesses, output, rect, SA_USE_WRITE, true);
    sa_dvpp_holds_picture(accesses, output);
}

void sa_dvpp_decodes(sa_access_set *accesses, const sa_picture *output, uint32_t width,
                     uint32_t height)
{
    sa_picture_use use = use_of(output, width, height);
    sa_accesses_add_range(accesses, output->name, SA_USE_WRITE, use.address, use.size);
    sa_accesses_add_picture(accesses, &use, true);
}

void sa_dvpp_holds_picture(sa_access_set *accesses, const sa_picture *output)
{
    sa_picture_use use = use_of(output, output->image.width, output->image.height);
    sa_accesses_add_picture(accesses, &use, true);
}

static void add_key(sa_access_set *accesses, const sa_picture *picture, sa_use use, sa_pic_key key)
{
    sa_accesses_add_range(accesses, picture->name, use, sa_pic_key_address(picture->handle, key),
                          1);
}

void sa_dvpp_writes_back(sa_access_set *accesses, const sa_picture *output, bool succeeded)
{
    add_key(accesses, output, SA_USE_WRITE, SA_PIC_KEY_RET_CODE);
    if (!succeeded || !output->write_back)
        return;
    const sa_pic_fields *given = &output->given;
    const sa_image *image = &output->image;
    const bool changed[] = {
        [SA_PIC_KEY_FORMAT] = given->format != image->layout->format,
        [SA_PIC_KEY_SIZE] =
            (output->write_back & SA_BACK_FORMAT_AND_BYTES) && given->size != sa_image_bytes(image),
        [SA_PIC_KEY_WIDTH] = given->width != image->width,
        [SA_PIC_KEY_HEIGHT] = given->height != image->height,
        [SA_PIC_KEY_WIDTH_STRIDE] = given->width_stride != image->width_stride,
        [SA_PIC_KEY_HEIGHT_STRIDE] = given->height_stride != image->height_stride,
        [SA_PIC_KEY_UNSET] =
            !given->width || !given->height || !given->width_stride || !given->height_stride,
    };
    for (sa_pic_key key = 0; key < SA_COUNT(changed); key++)
        if (changed[key])
            add_key(accesses, output, SA_USE_WRITE, key);
}

void sa_dvpp_shares_canvas(sa_access_set *accesses, const sa_picture *output)
{
    add_key(accesses, output, SA_USE_READ, SA_PIC_KEY_RET_CODE);
}
