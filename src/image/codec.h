// JPEG and PNG on plain pointers. Failures come with a message: ACL_ERROR_INVALID_PARAM for a
// damaged file or one of another kind, ACL_ERROR_UNSUPPORTED_JPEG for one that a chip refuses,
// ACL_ERROR_FORMAT_NOT_MATCH, and ACL_ERROR_BAD_ALLOC.
#pragma once

#include "base/buffer.h"
#include "image/image.h"

enum { SA_JPEG_MIN_SIDE = 32 };

typedef struct sa_file_info {
    uint32_t width, height;
    int32_t components;
    acldvppJpegFormat sampling; // JPEG only.
    unsigned orientation;       // As EXIF numbers it; 1 is upright.
    unsigned bits;              // Of a sample. PNG only.
} sa_file_info;

typedef struct sa_decoder {
    const char *formats; // What `writes` accepts, for messages.
    // Whether any file can be decoded to this layout.
    bool (*writes)(const sa_layout *layout);
    // Reads the header only.
    aclError (*read_info)(const uint8_t *file, size_t size, sa_file_info *out_info);
    // Checks that this file can be decoded to `wanted`, or chooses for PIXEL_FORMAT_UNKNOWN.
    aclError (*choose_layout)(const sa_file_info *info, acldvppPixelFormat wanted,
                              const sa_layout **out_layout);
    // Fills all bytes of `image`, whose layout was chosen as above, as sa_image_pad describes.
    // After a failure it may be partly written.
    aclError (*decode)(const uint8_t *file, size_t size, const sa_image *image);
} sa_decoder;

// Gives the file's own full-range YCbCr, as grey or semi-planar YUV.
const sa_decoder *sa_jpeg_decoder(void);
// Gives RGB_888 or RGBA_8888.
const sa_decoder *sa_png_decoder(void);

// The PNG decoder for any file that has all its pixels. It reads only the header if `image` is
// NULL.
aclError sa_png_read_any(const uint8_t *file, size_t size, const sa_image *image,
                         sa_file_info *out_info);

typedef struct sa_png_levels {
    unsigned largest;
    bool fine; // Some sample is no multiple of 257, so it does not come from an 8-bit one.
} sa_png_levels;

// For a PNG of 16 bits.
aclError sa_png_read_levels(const uint8_t *file, size_t size, sa_png_levels *out_levels);

// These append a file to `out`, which the caller frees whatever the result.
// `image` is YUV, of an even size where its chroma is subsampled; `quality` is 1 to 100.
aclError sa_jpeg_encode(const sa_image *image, int quality, sa_buffer *out);
// `image` is YUV_400, RGB_888 or RGBA_8888.
aclError sa_png_encode(const sa_image *image, sa_buffer *out);
