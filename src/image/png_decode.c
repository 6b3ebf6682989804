// Decodes any PNG to 8-bit RGB or RGBA, as stored: gamma and colour profiles are not applied.
#include <png.h>
#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/resource.h"
#include "image/codec.h"

// After the last row libpng inflates whatever image data is left, up to a thousandfold. So a row
// may take twice its own size of the file, and this much more.
enum { ROW_SLACK = 64 << 10 };

// It lives outside the function that calls setjmp, so the jump leaves it intact.
typedef struct reader {
    png_structp png;
    png_infop header;
    const uint8_t *file;
    size_t size, position;
    size_t row_limit; // The position up to which the row that is being read may take image data.
    bool any_size, truncated, out_of_memory;
    char problem[128];
    sa_file_info info;
    sa_png_levels *levels; // If set, the samples are only measured.
    uint8_t *row;
} reader;

// libpng would print the text if this returned, and may have built it on its own stack.
static void escape(png_structp png, png_const_charp text)
{
    reader *self = png_get_error_ptr(png);
    snprintf(self->problem, sizeof self->problem, "%s", text);
    png_longjmp(png, 1);
}

static bool is_reading(png_structp png, const char name[4])
{
    return png_get_io_chunk_type(png) == png_get_uint_32((png_const_bytep)name);
}

// Most damage is an error. But libpng only warns when zlib's checksum fails after the last row, and
// when it drops the transparency for its CRC. Its warnings have no codes, so their text is matched.
static void check_warning(png_structp png, png_const_charp text)
{
    if ((is_reading(png, "IDAT") && (strstr(text, "data check") || strstr(text, "ADLER32"))) ||
        (strstr(text, "CRC") &&
         (is_reading(png, "tRNS") || is_reading(png, "IHDR") || is_reading(png, "PLTE"))))
        escape(png, text);
}

static png_voidp allocate(png_structp png, png_alloc_size_t size)
{
    void *memory = sa_malloc(size);
    if (!memory)
        ((reader *)png_get_mem_ptr(png))->out_of_memory = true;
    return memory;
}

static void deallocate(png_structp png, png_voidp memory)
{
    (void)png;
    sa_free(memory);
}

static void read_bytes(png_structp png, png_bytep out, size_t count)
{
    reader *self = png_get_io_ptr(png);
    self->truncated = count > self->size - self->position;
    if (self->truncated && self->any_size && is_reading(png, "IDAT") &&
        png_get_io_state(png) & PNG_IO_CHUNK_CRC) {
        memset(out, 0, count);
        self->position = self->size;
        return;
    }
    if (self->truncated)
        png_error(png, "truncated");
    if (self->row_limit && self->position > self->row_limit && is_reading(png, "IDAT"))
        png_error(png, "it has far more image data than its size needs");
    memcpy(out, self->file + self->position, count);
    self->position += count;
}

static aclError explain_failure(const reader *self)
{
    if (self->out_of_memory)
        return SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is no memory to decode the PNG");
    if (self->truncated)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "the PNG is truncated: its %zu bytes end before the picture does. Pass the "
                       "whole file, and its full size",
                       self->size);
    return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                   "the PNG is damaged (%s). Check that all %zu bytes were copied, or save the "
                   "picture again",
                   self->problem, self->size);
}

static int skip_chunk(png_structp png, png_unknown_chunkp chunk)
{
    (void)png, (void)chunk;
    return 1;
}

// As Pillow does. zlib's own checksum still guards the pixels.
static void accept_flaws(png_structp png)
{
    png_set_option(png, PNG_MAXIMUM_INFLATE_WINDOW, PNG_OPTION_ON);
    png_set_crc_action(png, PNG_CRC_WARN_USE, PNG_CRC_DEFAULT);
    png_set_read_user_chunk_fn(png, NULL, skip_chunk);
}

static aclError read_header(reader *self)
{
    if (self->any_size)
        accept_flaws(self->png);
    png_set_read_fn(self->png, self, read_bytes);
    // Our own limit, below, has the better message.
    png_set_user_limits(self->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // Skips all chunks that the pixels do not need; some inflate to any size.
    png_set_keep_unknown_chunks(self->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(self->png, self->header);
    bool alpha = (png_get_color_type(self->png, self->header) & PNG_COLOR_MASK_ALPHA) ||
                 png_get_valid(self->png, self->header, PNG_INFO_tRNS);
    self->info = (sa_file_info){.width = png_get_image_width(self->png, self->header),
                                .height = png_get_image_height(self->png, self->header),
                                .components = alpha ? 4 : 3,
                                .sampling = ACL_JPEG_CSS_UNKNOWN,
                                .orientation = 1,
                                .bits = png_get_bit_depth(self->png, self->header)};
    if (!self->any_size && sa_max(self->info.width, self->info.height) > SA_IMAGE_MAX_SIDE)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "the PNG is %ux%u, and at most %dx%d is decoded. Resize it first",
                       self->info.width, self->info.height, SA_IMAGE_MAX_SIDE, SA_IMAGE_MAX_SIDE);
    return ACL_SUCCESS;
}

static void read_pixels(reader *self, const sa_image *image)
{
    png_structp png = self->png;
    const size_t most_per_row = 2 * png_get_rowbytes(png, self->header) + ROW_SLACK;
    png_set_expand(png);
    png_set_strip_16(png);
    png_set_gray_to_rgb(png);
    if (image->layout->pixel_bytes == 4)
        png_set_add_alpha(png, UINT8_MAX, PNG_FILLER_AFTER);
    else
        png_set_strip_alpha(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, self->header);
    if (png_get_rowbytes(png, self->header) > image->width_stride ||
        self->info.height > image->height_stride)
        png_error(png, "it changed while it was being read");
    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < self->info.height; y++) {
            self->row_limit = self->position + most_per_row;
            png_read_row(png, image->data + y * image->width_stride, NULL);
        }
    }
    self->row_limit = 0;
    if (!self->any_size)
        png_read_end(png, NULL);
    sa_image_pad(image, self->info.width, self->info.height);
}

static void read_levels(reader *self)
{
    png_set_strip_alpha(self->png);
    int passes = png_set_interlace_handling(self->png);
    png_read_update_info(self->png, self->header);
    size_t bytes = png_get_rowbytes(self->png, self->header);
    uint8_t *row = self->row = png_calloc(self->png, bytes);
    for (size_t y = 0; y < (size_t)passes * self->info.height; y++) {
        png_read_row(self->png, row, NULL);
        for (size_t at = 0; at < bytes; at += 2) {
            self->levels->largest =
                (unsigned)sa_max(self->levels->largest, row[at] << 8 | row[at + 1]);
            self->levels->fine |= row[at] != row[at + 1];
        }
    }
}

static aclError read_guarded(reader *self, const sa_image *image)
{
    if (setjmp(png_jmpbuf(self->png)))
        return explain_failure(self);
    SA_TRY(read_header(self));
    if (image)
        read_pixels(self, image);
    else if (self->levels)
        read_levels(self);
    return ACL_SUCCESS;
}

// Reads only the header if `image` is NULL.
static aclError read_file(reader *self, const sa_image *image)
{
    enum { SIGNATURE_BYTES = 8 };
    if (self->size < SIGNATURE_BYTES || png_sig_cmp(self->file, 0, SIGNATURE_BYTES) != 0)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "the %zu bytes of data are not a PNG, which starts with 89 50 4E 47",
                       self->size);
    self->png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, self, escape, check_warning, self,
                                         allocate, deallocate);
    self->header = png_create_info_struct(self->png);
    aclError status = self->header ? read_guarded(self, image) : explain_failure(self);
    sa_free(self->row);
    png_destroy_read_struct(&self->png, &self->header, NULL);
    // libpng goes on without what it could not allocate, transparency included.
    return status == ACL_SUCCESS && self->out_of_memory ? explain_failure(self) : status;
}

static aclError read_info(const uint8_t *file, size_t size, sa_file_info *out_info)
{
    reader self = {.file = file, .size = size};
    SA_TRY(read_file(&self, NULL));
    *out_info = self.info;
    return ACL_SUCCESS;
}

static aclError decode(const uint8_t *file, size_t size, const sa_image *image)
{
    reader self = {.file = file, .size = size};
    return read_file(&self, image);
}

aclError sa_png_read_any(const uint8_t *file, size_t size, const sa_image *image,
                         sa_file_info *out_info)
{
    reader self = {.file = file, .size = size, .any_size = true};
    SA_TRY(read_file(&self, image));
    *out_info = self.info;
    return ACL_SUCCESS;
}

aclError sa_png_read_levels(const uint8_t *file, size_t size, sa_png_levels *out_levels)
{
    *out_levels = (sa_png_levels){0};
    return read_file(&(reader){.file = file, .size = size, .any_size = true, .levels = out_levels},
                     NULL);
}

static bool writes(const sa_layout *layout)
{
    return layout->format == PIXEL_FORMAT_RGB_888 || layout->format == PIXEL_FORMAT_RGBA_8888;
}

static aclError choose_layout(const sa_file_info *info, acldvppPixelFormat wanted,
                              const sa_layout **out_layout)
{
    acldvppPixelFormat own = info->components == 4 ? PIXEL_FORMAT_RGBA_8888 : PIXEL_FORMAT_RGB_888;
    const sa_layout *layout = sa_layout_of(wanted == PIXEL_FORMAT_UNKNOWN ? own : wanted);
    if (!layout || !writes(layout))
        return SA_FAIL(ACL_ERROR_FORMAT_NOT_MATCH,
                       "the output format is %d, %s; a PNG decodes only to RGB_888 or RGBA_8888",
                       (int)wanted, sa_format_name(wanted));
    *out_layout = layout;
    return ACL_SUCCESS;
}

const sa_decoder *sa_png_decoder(void)
{
    static const sa_decoder decoder = {"RGB_888 or RGBA_8888", writes, read_info, choose_layout,
                                       decode};
    return &decoder;
}
