// A JPEG or PNG file, then a byte of choices for the strides, and one for the output format.
// A format from 128 to 191 chooses the decoder of our tools, which takes more kinds of file.
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/resource.h"
#include "fuzz.h"
#include "guarded.h"
#include "image/file.h"
#include "image/jpeg_reader.h"

enum { MAX_PIXELS = 1 << 19 };

// Otherwise nearly every mutation would end at a chunk's CRC.
static void repair_png(uint8_t *file, size_t size)
{
    for (size_t at = 8; at + 12 <= size;) {
        size_t length = 0;
        for (int i = 0; i < 4; i++)
            length = length << 8 | file[at + i];
        if (length > size - at - 12)
            return;
        uLong crc = crc32(0, file + at + 4, length + 4);
        at += length + 12;
        for (int i = 0; i < 4; i++)
            file[at - 1 - i] = (uint8_t)(crc >> 8 * i);
    }
}

// Gives the picture strides from the tightest that the calls accept on. Some chips round a 4:2:0
// picture's size down, which leaves no room for its last column and row.
static sa_image choose_geometry(const sa_file_info *info, const sa_layout *layout, uint32_t choices)
{
    uint32_t mask = choices & 1 ? ~(uint32_t)layout->shift_y : ~0U;
    sa_image image = {layout, .width = info->width & mask, .height = info->height & mask};
    image.width_stride = sa_image_row_bytes(&image) + (choices >> 1 & 15);
    image.height_stride = sa_side_up(image.height + (choices >> 5), 1 + layout->shift_y);
    return image;
}

// The codecs' libraries are not instrumented, so guard pages watch their writes: behind the first
// output, and in front of the second. The two start out different, and must end up equal.
static bool decode_twice(const sa_decoder *decoder, sa_bytes file, sa_image image)
{
    size_t size = sa_image_bytes(&image);
    static guarded memory;
    if (!memory.start)
        memory = guarded_new(32 * MAX_PIXELS, 0);
    uint8_t *outputs[2];
    aclError statuses[2];
    for (int i = 0; i < 2; i++) {
        image.data = outputs[i] = guarded_edge(memory, size, i == 0);
        memset(image.data, i ? 0x55 : 0xAA, size);
        statuses[i] = decoder->decode(file.data, file.size, &image);
    }
    assert(statuses[0] == statuses[1]);
    assert(statuses[0] != ACL_SUCCESS || memcmp(outputs[0], outputs[1], size) == 0);
    return statuses[0] == ACL_SUCCESS;
}

static bool read_picture(const sa_decoder *decoder, sa_bytes file, uint32_t format,
                         uint32_t choices)
{
    sa_file_info info;
    const sa_layout *layout;
    acldvppPixelFormat wanted = format < 32 ? (acldvppPixelFormat)format : PIXEL_FORMAT_UNKNOWN;
    if (decoder->read_info(file.data, file.size, &info) != ACL_SUCCESS ||
        decoder->choose_layout(&info, wanted, &layout) != ACL_SUCCESS)
        return false;
    assert(info.width > 0 && info.width <= SA_IMAGE_MAX_SIDE);
    assert(info.height > 0 && info.height <= SA_IMAGE_MAX_SIDE);
    return info.width * info.height > MAX_PIXELS ||
           decode_twice(decoder, file, choose_geometry(&info, layout, choices));
}

static aclError read_sides(sa_jpeg_reader *reader, void *out_info)
{
    *(sa_file_info *)out_info =
        (sa_file_info){.width = reader->jpeg.image_width, .height = reader->jpeg.image_height};
    return ACL_SUCCESS;
}

static bool read_any_jpeg(sa_bytes file, bool png)
{
    sa_file_info info;
    sa_image image;
    if ((png ? sa_png_read_any(file.data, file.size, NULL, &info)
             : sa_jpeg_read_any(file.data, file.size, read_sides, &info)) != ACL_SUCCESS)
        return false;
    if ((size_t)info.width * info.height > MAX_PIXELS)
        return true;
    if (sa_image_file_decode(file.data, file.size, &image) != ACL_SUCCESS)
        return false;
    assert(sa_image_bytes(&image) == (size_t)3 * info.width * info.height);
    sa_free(image.data);
    return true;
}

bool fuzz(sa_bytes input)
{
    uint32_t format = take_number(&input, 1), choices = take_number(&input, 1);
    uint8_t *file = exact_copy(input);
    bool png = sa_bytes_start_with(input, "\x89PN");
    if (png)
        repair_png(file, input.size);
    sa_bytes repaired = {file, input.size};
    const sa_decoder *decoder = png ? sa_png_decoder() : sa_jpeg_decoder();
    bool accepted = format / 64 == 2 ? read_any_jpeg(repaired, png)
                                     : read_picture(decoder, repaired, format, choices);
    free(file);
    return accepted;
}
