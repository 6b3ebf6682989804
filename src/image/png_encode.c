#include <png.h>

#include "base/error.h"
#include "base/resource.h"
#include "image/codec.h"

aclError sa_png_encode(const sa_image *image, sa_buffer *out)
{
    static const png_uint_32 formats[] = {
        [1] = PNG_FORMAT_GRAY, [3] = PNG_FORMAT_RGB, [4] = PNG_FORMAT_RGBA};
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->width,
                     .height = image->height,
                     .format = formats[image->layout->pixel_bytes]};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    void *file = sa_malloc(size);
    bool written = file && png_image_write_to_memory(&png, file, &size, 0, image->data,
                                                     (png_int_32)image->width_stride, NULL);
    if (written)
        sa_buffer_append(out, file, size);
    sa_free(file);
    if (!written || out->failed)
        return SA_FAIL(ACL_ERROR_BAD_ALLOC, "a PNG of %ux%u could not be encoded: %s", image->width,
                       image->height, png.message[0] ? png.message : "there is no memory");
    return ACL_SUCCESS;
}
