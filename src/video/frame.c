#include "video/frame.h"

#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "image/vpc.h"
#include "kernels/kernels.h"

// Returns the row with 8 bits a sample: where it lies, or in `narrowed`.
static const uint8_t *row_of(const sa_video_frame *frame, unsigned plane, size_t y, size_t count,
                             uint8_t *narrowed)
{
    const uint8_t *row = frame->planes[plane] + y * frame->strides[plane];
    if (!frame->ten_bits)
        return row;
    for (size_t x = 0; x < count; x++)
        narrowed[x] = (uint8_t)sa_min(255, ((row[2 * x] | row[2 * x + 1] << 8) + 2U) >> 2);
    return narrowed;
}

// `target` is NV12 or NV21, of the frame's size.
static void interleave(const sa_video_frame *frame, const sa_image *target)
{
    const sa_vpc_kernels *kernels = sa_kernels_get()->vpc;
    const sa_component luma = sa_image_plane(target, 0), chroma = sa_image_plane(target, 1);
    uint8_t narrowed[SA_IMAGE_MAX_SIDE];
    for (size_t y = 0; y < frame->height; y++)
        memcpy(sa_component_at(&luma, 0, y), row_of(frame, 0, y, frame->width, narrowed),
               frame->width);
    const size_t pairs = sa_div_up(frame->width, 2);
    for (size_t y = 0; y < sa_div_up(frame->height, 2); y++) {
        const uint8_t *rows[2];
        rows[target->layout->offsets[1]] = row_of(frame, 1, y, pairs, narrowed);
        rows[target->layout->offsets[2]] = row_of(frame, 2, y, pairs, narrowed + pairs);
        kernels->interleave(sa_component_at(&chroma, 0, y), rows, 2, pairs);
    }
}

static aclError scale(const sa_video_frame *frame, const sa_image *target, acldvppCscMatrix matrix,
                      sa_buffer *scratch)
{
    sa_image source = {.layout = sa_layout_of(PIXEL_FORMAT_YUV_SEMIPLANAR_420),
                       .width = frame->width,
                       .height = frame->height,
                       .width_stride = sa_side_up(frame->width, 2),
                       .height_stride = sa_side_up(frame->height, 2)};
    scratch->size = 0;
    scratch->failed = false;
    if (!(source.data = sa_buffer_extend(scratch, sa_image_bytes(&source))))
        return SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is no memory to convert a frame of %ux%u",
                       frame->width, frame->height);
    interleave(frame, &source);
    return sa_vpc_scale(&source, sa_image_whole(&source), target, sa_image_whole(target),
                        (sa_vpc_method){SA_FILTER_BILINEAR, matrix});
}

aclError sa_video_frame_write(const sa_video_frame *frame, const sa_image *target,
                              acldvppCscMatrix matrix, sa_buffer *scratch)
{
    if (target->layout->colours == SA_YUV && target->width == frame->width &&
        target->height == frame->height)
        interleave(frame, target);
    else
        SA_TRY(scale(frame, target, matrix, scratch));
    sa_image_pad(target, target->width, target->height);
    return ACL_SUCCESS;
}

void sa_video_frame_split(const sa_image *source, uint8_t *const planes[3], const int strides[3])
{
    for (unsigned i = 0; i < 3; i++) {
        const sa_component from = sa_image_component(source, i);
        for (size_t y = 0; y < source->height >> from.shift_y; y++)
            sa_kernels_get()->vpc->pick(planes[i] + y * (size_t)strides[i],
                                        sa_component_at(&from, 0, y), from.step,
                                        source->width >> from.shift_x);
    }
}
