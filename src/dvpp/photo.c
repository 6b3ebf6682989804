#include "dvpp/photo.h"

#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/resource.h"
#include "dvpp/jpeg_reader.h"

// Deflate makes at most 1032 bytes of one, and a pixel takes at least a bit.
enum { PNG_PIXELS_PER_BYTE = 8 * 1032 };

static bool is_jpeg(const uint8_t *file, size_t size)
{
    return size >= 3 && memcmp(file, "\xFF\xD8\xFF", 3) == 0;
}

bool sa_photo_recognise(const uint8_t *file, size_t size)
{
    return is_jpeg(file, size) || (size >= 8 && memcmp(file, "\x89PNG\r\n\x1A\n", 8) == 0);
}

// The limit on a side is that of JPEG. libpng holds two rows, of up to 8 bytes a pixel.
static aclError check_size(uint32_t width, uint32_t height)
{
    if ((size_t)width * height > SA_PHOTO_MAX_PIXELS || sa_max(width, height) > JPEG_MAX_DIMENSION)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "the picture is %ux%u; the limit is %d pixels, and %ld on a side. Resize it "
                       "first",
                       width, height, SA_PHOTO_MAX_PIXELS, JPEG_MAX_DIMENSION);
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

// Where the file's first pixel goes in the upright picture, and the bytes to its next column and
// to its next row.
typedef struct placement {
    ptrdiff_t first, column, row;
} placement;

static bool is_transposed(unsigned orientation)
{
    return orientation >= 5;
}

static placement place(const sa_image *image, unsigned orientation)
{
    bool from_right = orientation % 4 >= 2;
    bool from_bottom = (orientation - 1) % 4 >= 2;
    ptrdiff_t stride = image->width_stride;
    ptrdiff_t across = from_right ? -3 : 3, down = from_bottom ? -stride : stride;
    ptrdiff_t first =
        (from_right ? stride - 3 : 0) + (from_bottom ? image->height - 1 : 0) * stride;
    return is_transposed(orientation) ? (placement){first, down, across}
                                      : (placement){first, across, down};
}

static void store_pixel(const struct jpeg_decompress_struct *jpeg, const uint8_t *in, uint8_t *out)
{
    if (jpeg->out_color_space == JCS_RGB) {
        memcpy(out, in, 3);
        return;
    }
    unsigned flip = jpeg->saw_Adobe_marker ? 0 : UINT8_MAX; // Adobe stores inks inverted.
    for (int c = 0; c < 3; c++)
        out[c] = (uint8_t)(((in[c] ^ flip) * (in[3] ^ flip) + UINT8_MAX / 2) / UINT8_MAX);
}

static aclError decode_jpeg(sa_jpeg_reader *reader, void *context)
{
    sa_image *image = context;
    j_decompress_ptr jpeg = &reader->jpeg;
    uint32_t sides[] = {jpeg->image_width, jpeg->image_height};
    bool turned = is_transposed(reader->info.orientation);
    SA_TRY(check_size(sides[0], sides[1]));
    jpeg->out_color_space = jpeg->num_components == 4 ? JCS_CMYK : JCS_RGB;
    SA_TRY(sa_jpeg_start(reader));
    SA_TRY(allocate(sides[turned], sides[!turned], image));
    size_t step = (size_t)jpeg->output_components;
    JSAMPARRAY row = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, sides[0] * step, 1);
    placement to = place(image, reader->info.orientation);
    for (ptrdiff_t y = 0; y < sides[1]; y++) {
        jpeg_read_scanlines(jpeg, row, 1);
        for (ptrdiff_t x = 0; x < sides[0]; x++)
            store_pixel(jpeg, *row + x * step,
                        image->data + (to.first + y * to.row + x * to.column));
    }
    jpeg_finish_decompress(jpeg);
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
    return sa_png_read_any(file, size, image, &info);
}

aclError sa_photo_decode(const uint8_t *file, size_t size, sa_image *out_image)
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
