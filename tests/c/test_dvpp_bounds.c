// VPC and the JPEG decoder on pictures with no padding to spare. Each buffer is exactly as large as
// it must be, so that ASan sees any access beyond it, reads included.
#include "support.h"

#include <stdlib.h>

#include "image/codec.h"
#include "image/jpeg_errors.h"
#include "image/vpc.h"

enum { FORMATS = PIXEL_FORMAT_BGRA_8888 + 1, GREY = 128 };

static uint64_t seed = 1;

static uint32_t below(uint32_t limit)
{
    return next_random(&seed) % limit;
}

static sa_image tight_image(acldvppPixelFormat format, uint32_t width, uint32_t height, int level)
{
    sa_image image = {.layout = sa_layout_of(format), .width = width, .height = height};
    image.width_stride = sa_image_row_bytes(&image);
    image.height_stride = height + (height & image.layout->shift_y);
    image.data = malloc(sa_image_bytes(&image));
    for (size_t i = 0; i < sa_image_bytes(&image); i++)
        image.data[i] = level;
    return image;
}

static sa_extent random_extent(uint32_t side)
{
    uint32_t even = sa_side_up(side, 2), start = below(2) ? below(even) : 0;
    return (sa_extent){start, below(2) ? 1 + below(even - start) : even - start};
}

// Mid-grey is 128 in every component of every format, so any stray tap or store shows.
static void vpc_keeps_grey_and_stays_inside(void **state)
{
    (void)state;
    for (int round = 0; round < 5000; round++) {
        sa_image source = tight_image(below(FORMATS), 1 + below(45), 1 + below(9), GREY);
        sa_image target = tight_image(below(FORMATS), 2 + 2 * below(20), 2 + 2 * below(20), 0);
        sa_rect crop = {random_extent(source.width), random_extent(source.height)};
        sa_rect paste = {random_extent(target.width), random_extent(target.height)};
        assert_ok(sa_vpc_scale(&source, crop, &target, paste, (sa_vpc_method){.filter = below(3)}));
        sa_component first = sa_image_component(&target, 0);
        for (uint32_t y = 0; y < target.height; y++) {
            for (uint32_t x = 0; x < target.width; x++) {
                bool inside =
                    x - paste.x.start < paste.x.length && y - paste.y.start < paste.y.length;
                assert_int_equal(*sa_component_at(&first, x, y), inside ? GREY : 0);
            }
        }
        free(source.data);
        free(target.data);
    }
}

enum { WIDTH = 43, HEIGHT = 37 };

// Sampling factors and scan orders that Pillow and OpenCV do not write, but cameras and FFmpeg do.
typedef struct coding {
    int components, factors[2][2]; // Across and down, for luma and for chroma.
    acldvppPixelFormat format;     // At the file's own sampling.
} coding;

static unsigned long write_noise(const coding *kind, bool separate_scans, unsigned char **out_file)
{
    static const jpeg_scan_info scans[] = {
        {1, {0}, 0, 63, 0, 0}, {1, {1}, 0, 63, 0, 0}, {1, {2}, 0, 63, 0, 0}};
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, out_file, &size);
    jpeg.image_width = WIDTH;
    jpeg.image_height = HEIGHT;
    jpeg.input_components = kind->components;
    jpeg.in_color_space = kind->components == 3 ? JCS_YCbCr : JCS_GRAYSCALE;
    jpeg_set_defaults(&jpeg);
    for (int c = 0; c < kind->components; c++) {
        jpeg.comp_info[c].h_samp_factor = kind->factors[c > 0][0];
        jpeg.comp_info[c].v_samp_factor = kind->factors[c > 0][1];
    }
    jpeg.scan_info = separate_scans ? scans : NULL;
    jpeg.num_scans = separate_scans ? kind->components : 0;
    jpeg_start_compress(&jpeg, TRUE);
    for (int y = 0; y < HEIGHT; y++) {
        JSAMPLE row[WIDTH * 3];
        for (size_t i = 0; i < sizeof row; i++)
            row[i] = below(256);
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){row}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return size;
}

// libjpeg's ordinary interface, told to repeat chroma, gives the file's own samples.
static void compare_with_scanlines(const sa_image *image, const uint8_t *file, size_t size)
{
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, file, size);
    jpeg_read_header(&jpeg, TRUE);
    jpeg.out_color_space = jpeg.jpeg_color_space;
    jpeg.do_fancy_upsampling = FALSE;
    jpeg_start_decompress(&jpeg);
    for (uint32_t y = 0; y < HEIGHT; y++) {
        JSAMPLE row[WIDTH * 3];
        jpeg_read_scanlines(&jpeg, &(JSAMPROW){row}, 1);
        for (int c = 0; c < jpeg.num_components; c++) {
            sa_component part = sa_image_component(image, c);
            for (uint32_t x = 0; x < WIDTH && x >> part.shift_x < part.columns; x++)
                assert_int_equal(*sa_component_at(&part, x >> part.shift_x, y >> part.shift_y),
                                 row[x * jpeg.num_components + c]);
        }
    }
    jpeg_destroy_decompress(&jpeg);
}

static void unusual_codings_decode_exactly(void **state)
{
    (void)state;
    static const coding kinds[] = {
        {3, {{2, 2}, {1, 1}}, PIXEL_FORMAT_YUV_SEMIPLANAR_420},
        {3, {{2, 1}, {1, 1}}, PIXEL_FORMAT_YUV_SEMIPLANAR_422},
        {3, {{2, 2}, {1, 2}}, PIXEL_FORMAT_YVU_SEMIPLANAR_422},
        {3, {{1, 2}, {1, 2}}, PIXEL_FORMAT_YUV_SEMIPLANAR_444},
        {3, {{3, 1}, {3, 1}}, PIXEL_FORMAT_YVU_SEMIPLANAR_444},
        {1, {{2, 2}}, PIXEL_FORMAT_YUV_400},
    };
    for (size_t i = 0; i < 2 * SA_COUNT(kinds); i++) {
        unsigned char *file = NULL;
        size_t size = write_noise(&kinds[i / 2], i % 2, &file);
        sa_image own = tight_image(kinds[i / 2].format, WIDTH, HEIGHT, 0);
        assert_ok(sa_jpeg_decoder()->decode(file, size, &own));
        compare_with_scanlines(&own, file, size);
        // The second generation rounds an odd size down, which leaves no room for the last pixels.
        sa_image cut = tight_image(PIXEL_FORMAT_YUV_SEMIPLANAR_420, WIDTH - 1, HEIGHT - 1, 0);
        assert_ok(sa_jpeg_decoder()->decode(file, size, &cut));
        for (size_t y = 0; y < cut.height; y++)
            assert_memory_equal(cut.data + y * cut.width, own.data + y * own.width, cut.width);
        free(own.data);
        free(cut.data);
        free(file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vpc_keeps_grey_and_stays_inside),
        cmocka_unit_test(unusual_codings_decode_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
