#include "dvpp/vpc_limits.h"

#include "base/arith.h"
#include "check/check.h"
#include "dvpp/profile.h"

enum { MIN_WIDTH = 10, MIN_HEIGHT = 6, LARGE_SIDE = 4096 };
enum { MIN_WIDTH_STRIDE = 32, MIN_HEIGHT_STRIDE = 6, MAX_STRIDE = 16384, ALIGNMENT = 16 };
enum { MAX_REDUCTION = 32, MAX_ENLARGEMENT = 16 };

uint32_t sa_vpc_least_width_stride(const sa_image *image)
{
    return sa_max(sa_side_up(image->width, ALIGNMENT) * image->layout->pixel_bytes,
                  MIN_WIDTH_STRIDE);
}

uint32_t sa_vpc_least_height_stride(const sa_image *image)
{
    bool even = image->layout->shift_y || sa_dvpp_first_generation();
    return sa_max(sa_side_up(image->height, even ? 2 : 1), MIN_HEIGHT_STRIDE);
}

static void warn_of_strides(const sa_picture *picture, bool is_input)
{
    const sa_image *image = &picture->image;
    bool any_stride =
        is_input && image->layout->shift_y && sa_settings_get()->family == SA_FAMILY_310B;
    uint32_t least =
        any_stride ? sa_max(image->width, MIN_WIDTH_STRIDE) : sa_vpc_least_width_stride(image);
    if (image->width_stride < least || image->width_stride > MAX_STRIDE)
        sa_check_chip_limit(
            "%s has width stride %u; for %u pixels of %s the chip needs at least %u, and "
            "at most %d. Lay the picture out at such a stride",
            picture->name, image->width_stride, image->width, image->layout->name, least,
            MAX_STRIDE);
    if (image->height_stride < MIN_HEIGHT_STRIDE || image->height_stride > MAX_STRIDE)
        sa_check_chip_limit(
            "%s has height stride %u, and the chip needs %d to %d. Lay the picture out "
            "at %u",
            picture->name, image->height_stride, MIN_HEIGHT_STRIDE, MAX_STRIDE,
            sa_vpc_least_height_stride(image));
    else if (sa_dvpp_first_generation() && image->height_stride % 2 != 0)
        sa_check_chip_limit(
            "%s has height stride %u, and %s needs an even one. Add a row of padding",
            picture->name, image->height_stride, sa_dvpp_chip());
}

// The size comes first: strides that are too small mostly follow from it.
static void warn_of_picture(const sa_picture *picture, bool is_input)
{
    const sa_image *image = &picture->image;
    if (image->width < MIN_WIDTH || image->height < MIN_HEIGHT)
        sa_check_chip_limit("%s is %ux%u, and the chip needs at least %dx%d. Use a larger picture",
                            picture->name, image->width, image->height, MIN_WIDTH, MIN_HEIGHT);
    warn_of_strides(picture, is_input);
    size_t as_nv12 = sa_image_bytes(image) * 3 / 2;
    if (sa_dvpp_first_generation() && image->layout->colours == SA_GREY &&
        picture->given.size < as_nv12)
        sa_check_chip_limit(
            "%s has size %u, and %s asks as much for YUV_400 as for NV12. Allocate %zu "
            "bytes",
            picture->name, picture->given.size, sa_dvpp_chip(), as_nv12);
}

void sa_vpc_warn_of_input(const sa_picture *input)
{
    const sa_image *image = &input->image;
    warn_of_picture(input, true);
    if (!sa_dvpp_first_generation() && sa_picture_splits_chroma(input))
        sa_check_chip_limit("%s is %ux%u, and %s needs an even size for %s. Round it to even",
                            input->name, image->width, image->height, sa_dvpp_chip(),
                            image->layout->name);
    if (sa_dvpp_first_generation() && !image->layout->shift_y &&
        sa_max(image->width, image->height) > LARGE_SIDE)
        sa_check_chip_limit(
            "%s is %ux%u in %s, and beyond %d %s reads only NV12 and NV21. Use one of "
            "those",
            input->name, image->width, image->height, image->layout->name, LARGE_SIDE,
            sa_dvpp_chip());
}

void sa_vpc_warn_of_output(const sa_picture *output)
{
    const sa_image *image = &output->image;
    warn_of_picture(output, false);
    if (sa_max(image->width, image->height) > LARGE_SIDE)
        sa_check_chip_limit("%s is %ux%u, and the chip writes at most %dx%d. Use a smaller output",
                            output->name, image->width, image->height, LARGE_SIDE, LARGE_SIDE);
    if (sa_dvpp_first_generation() && !image->layout->shift_y)
        sa_check_chip_limit(
            "%s has format %s, and %s writes only NV12 and NV21. Use one of those, and "
            "let AIPP convert it",
            output->name, image->layout->name, sa_dvpp_chip());
}

void sa_vpc_warn_of_roi(const char *name, sa_roi roi, bool is_paste)
{
    uint32_t width = roi.right - roi.left + 1, height = roi.bottom - roi.top + 1;
    if (width < MIN_WIDTH || height < MIN_HEIGHT)
        sa_check_chip_limit("%s is %ux%u, and the chip needs at least %dx%d. Enlarge it", name,
                            width, height, MIN_WIDTH, MIN_HEIGHT);
    if (sa_dvpp_first_generation() && ((roi.left | roi.top | width | height) & 1))
        sa_check_chip_limit(
            "%s has left %u, right %u, top %u and bottom %u. On %s, make left and top "
            "even, and right and bottom odd",
            name, roi.left, roi.right, roi.top, roi.bottom, sa_dvpp_chip());
    if (is_paste && roi.left % ALIGNMENT != 0)
        sa_check_chip_limit(
            "%s has left %u, and the chip pastes only at a multiple of %d. Move it to %u", name,
            roi.left, ALIGNMENT, roi.left - roi.left % ALIGNMENT);
}

static bool scales_too_far(sa_extent from, sa_extent to)
{
    return to.length * MAX_REDUCTION < from.length || to.length > from.length * MAX_ENLARGEMENT;
}

void sa_vpc_warn_of_scale(const sa_picture *output, sa_rect crop, sa_rect paste)
{
    if (sa_dvpp_first_generation() &&
        (scales_too_far(crop.x, paste.x) || scales_too_far(crop.y, paste.y)))
        sa_check_chip_limit(
            "%ux%u is scaled to %ux%u in %s, and %s scales an axis by 1/%d to %d. Scale "
            "in two steps",
            crop.x.length, crop.y.length, paste.x.length, paste.y.length, output->name,
            sa_dvpp_chip(), MAX_REDUCTION, MAX_ENLARGEMENT);
}

void sa_vpc_warn_of_interpolation(uint32_t code)
{
    if (code > (sa_dvpp_first_generation() ? 4U : 2U))
        sa_check_chip_limit("resizeConfig has interpolation %u, which %s may refuse or compute "
                            "differently. Use 1 (bilinear) or 2 (nearest)",
                            code, sa_dvpp_chip());
}

void sa_vpc_warn_if_absent(void)
{
    if (sa_dvpp_first_generation())
        sa_check_chip_limit("%s does not have this call. Use acldvppVpcCropAndPasteAsync",
                            sa_dvpp_chip());
}
