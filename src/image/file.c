#include "image/file.h"

#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/log.h"
#include "base/resource.h"
#include "image/exif.h"
#include "image/jpeg_reader.h"
#include "image/upright.h"

// Deflate makes at most 1032 bytes of one, and a pixel takes at least a bit.
enum { PNG_PIXELS_PER_BYTE = 8 * 1032 };

static bool is_jpeg(const uint8_t *file, size_t size)
{
    return size >= 3 && memcmp(file, "\xFF\xD8\xFF", 3) == 0;
}

bool sa_image_file_recognise(const uint8_t *file, size_t size)
{
    return is_jpeg(file, size) || (size >= 8 && memcmp(file, "\x89PNG\r\n\x1A\n", 8) == 0);
}

// The limit on a side is that of JPEG. libpng holds two rows, of up to 8 bytes a pixel.
static aclError check_size(uint32_t width, uint32_t height)
{
    if ((size_t)width * height > SA_IMAGE_FILE_MAX_PIXELS ||
        sa_max(width, height) > JPEG_MAX_DIMENSION)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "the picture is %ux%u; the limit is %d pixels, and %ld on a side. Resize it "
                       "first",
                       width, height, SA_IMAGE_FILE_MAX_PIXELS, JPEG_MAX_DIMENSION);
    return ACL_SUCCESS;
}

static aclError allocate(uint32_t width, uint32_t height, sa_image *image)
{
    size_t pixels = (size_t)width * height;
    *image = (sa_image){sa_layout_of(PIXEL_FORMAT_RGB_888),
                        sa_malloc(3 * pixels),
                        width,
                        height,
                        3 * width,
                        height};
    if (!image->data)
        return SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is no memory for a picture of %ux%u", width,
                       height);
    return ACL_SUCCESS;
}

static void store_pixel(const struct jpeg_decompress_struct *jpeg, const uint8_t *in, uint8_t *out)
{
    if (jpeg->out_color_space == JCS_RGB) {
        memcpy(out, in, 3);
        return;
    }
    // Adobe stores inks inverted, and Pillow and OpenCV take every such file for Adobe's.
    for (int c = 0; c < 3; c++)
        out[c] = (uint8_t)((in[c] * in[3] + UINT8_MAX / 2) / UINT8_MAX);
}

static aclError decode_jpeg(sa_jpeg_reader *reader, void *context)
{
    sa_image *image = context;
    j_decompress_ptr jpeg = &reader->jpeg;
    uint32_t sides[] = {jpeg->image_width, jpeg->image_height};
    bool turned = sa_orientation_transposes(reader->info.orientation);
    SA_TRY(check_size(sides[0], sides[1]));
    jpeg->out_color_space = jpeg->num_components == 4 ? JCS_CMYK : JCS_RGB;
    SA_TRY(sa_jpeg_start(reader));
    SA_TRY(allocate(sides[turned], sides[!turned], image));
    size_t step = (size_t)jpeg->output_components;
    JSAMPARRAY row = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, sides[0] * step, 1);
    sa_pixel_steps to = sa_place_upright(image, reader->info.orientation);
    for (size_t y = 0; y < sides[1]; y++) {
        jpeg_read_scanlines(jpeg, row, 1);
        for (size_t x = 0; x < sides[0]; x++)
            store_pixel(jpeg, *row + x * step, sa_placed_pixel(image, to, x, y));
    }
    return ACL_SUCCESS;
}

static aclError turn_upright(sa_image *image, unsigned orientation)
{
    if (orientation <= 1)
        return ACL_SUCCESS;
    sa_image stored = *image;
    bool turned = sa_orientation_transposes(orientation);
    aclError status = allocate(turned ? stored.height : stored.width,
                               turned ? stored.width : stored.height, image);
    sa_pixel_steps to = sa_place_upright(image, orientation);
    for (size_t y = 0; y < stored.height && status == ACL_SUCCESS; y++)
        for (size_t x = 0; x < stored.width; x++)
            memcpy(sa_placed_pixel(image, to, x, y), stored.data + y * stored.width_stride + 3 * x,
                   3);
    sa_free(stored.data);
    return status;
}

// Cameras put samples of 10 to 14 bits into 16, and the high bytes of those are all but black.
static aclError check_depth(const uint8_t *file, size_t size)
{
    enum { TWELVE_BITS = 1 << 12, FOURTEEN_BITS = 1 << 14 };
    sa_png_levels levels;
    SA_TRY(sa_png_read_levels(file, size, &levels));
    if (levels.fine && levels.largest < TWELVE_BITS)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "the PNG has 16-bit samples that reach only %u, so 8 bits would leave it "
                       "black. Scale it to 8 bits first, or give it as a .npy array",
                       levels.largest);
    if (levels.fine && levels.largest < FOURTEEN_BITS)
        sa_warn("the PNG has 16-bit samples that reach only %u, which is %u in the 8 bits that are "
                "kept",
                levels.largest, levels.largest >> 8);
    return ACL_SUCCESS;
}

static aclError decode_png(const uint8_t *file, size_t size, sa_image *image)
{
    sa_file_info info;
    SA_TRY(sa_png_read_any(file, size, NULL, &info));
    SA_TRY(check_size(info.width, info.height));
    if ((size_t)info.width * info.height / PNG_PIXELS_PER_BYTE > size)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "the PNG is truncated: %zu bytes cannot hold a picture of %ux%u", size,
                       info.width, info.height);
    SA_TRY(allocate(info.width, info.height, image));
    SA_TRY(sa_png_read_any(file, size, image, &info));
    if (info.bits == 16)
        SA_TRY(check_depth(file, size));
    return turn_upright(image, sa_png_orientation(file, size));
}

aclError sa_image_file_decode(const uint8_t *file, size_t size, sa_image *out_image)
{
    sa_image image = {0};
    aclError status = is_jpeg(file, size) ? sa_jpeg_read_any(file, size, decode_jpeg, &image)
                                          : decode_png(file, size, &image);
    if (status == ACL_SUCCESS)
        *out_image = image;
    else
        sa_free(image.data);
    return status;
}
