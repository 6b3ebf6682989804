// Decodes JPEG as raw YCbCr: no upsampling, no colour conversion, and luma straight into the
// output.
#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "image/jpeg_reader.h"
#include "image/upright.h"
#include "kernels/kernels.h"

static const struct {
    const char *name;
    acldvppPixelFormat own; // What PIXEL_FORMAT_UNKNOWN gives.
    const char *also;
} samplings[] = {
    [ACL_JPEG_CSS_444] = {"4:4:4", PIXEL_FORMAT_YVU_SEMIPLANAR_444, ", or semi-planar 4:4:4"},
    [ACL_JPEG_CSS_422] = {"4:2:2", PIXEL_FORMAT_YVU_SEMIPLANAR_422, ", or semi-planar 4:2:2"},
    [ACL_JPEG_CSS_420] = {"4:2:0", PIXEL_FORMAT_YVU_SEMIPLANAR_420, ""},
    [ACL_JPEG_CSS_GRAY] = {"grey", PIXEL_FORMAT_YUV_400, ", or YUV_400"},
    [ACL_JPEG_CSS_440] = {"4:4:0", PIXEL_FORMAT_YVU_SEMIPLANAR_420, ""},
};

static bool writes(const sa_layout *layout)
{
    return layout->pixel_bytes == 1;
}

static aclError choose_layout(const sa_file_info *info, acldvppPixelFormat wanted,
                              const sa_layout **out_layout)
{
    const sa_layout *own = sa_layout_of(samplings[info->sampling].own);
    const sa_layout *layout = wanted == PIXEL_FORMAT_UNKNOWN ? own : sa_layout_of(wanted);
    if (!layout || !writes(layout) ||
        (!layout->shift_y &&
         (layout->colours != own->colours || layout->shift_x != own->shift_x || own->shift_y)))
        return SA_FAIL(ACL_ERROR_FORMAT_NOT_MATCH,
                       "the output format is %d, %s; a %s JPEG decodes only to NV12 or NV21%s",
                       (int)wanted, sa_format_name(wanted), samplings[info->sampling].name,
                       samplings[info->sampling].also);
    *out_layout = layout;
    return ACL_SUCCESS;
}

static aclError copy_info(sa_jpeg_reader *reader, void *out_info)
{
    *(sa_file_info *)out_info = reader->info;
    return ACL_SUCCESS;
}

static aclError read_info(const uint8_t *file, size_t size, sa_file_info *out_info)
{
    return sa_jpeg_read(file, size, copy_info, out_info);
}

// libjpeg delivers a strip of whole blocks at a time.
typedef struct decoding {
    j_decompress_ptr jpeg;
    const sa_image *image;
    sa_vpc_kernels kernels;
    JSAMPARRAY strips[3];
    JSAMPARRAY averaged; // A row of U and one of V.
} decoding;

static size_t strip_rows(const jpeg_component_info *part)
{
    return (size_t)part->v_samp_factor * DCTSIZE;
}

static void allocate_strips(decoding *job)
{
    j_common_ptr common = (j_common_ptr)job->jpeg;
    JDIMENSION width = sa_side_up(job->jpeg->image_width, DCTSIZE);
    for (int c = 0; c < job->jpeg->num_components; c++)
        job->strips[c] = common->mem->alloc_sarray(common, JPOOL_IMAGE, width,
                                                   strip_rows(&job->jpeg->comp_info[c]));
    job->averaged = common->mem->alloc_sarray(common, JPOOL_IMAGE, width, 2);
}

// Luma goes through the strip only where the output has no room for whole blocks.
static void read_strip(decoding *job, size_t strip)
{
    const jpeg_component_info *part = &job->jpeg->comp_info[0];
    sa_component luma = sa_image_component(job->image, 0);
    size_t count = strip_rows(part), top = strip * count;
    size_t kept = sa_min(count, luma.rows - sa_min(top, luma.rows));
    bool direct = luma.columns >= part->width_in_blocks * DCTSIZE;
    JSAMPROW rows[MAX_SAMP_FACTOR * DCTSIZE];
    for (size_t i = 0; i < count; i++)
        rows[i] = direct && i < kept ? sa_component_at(&luma, 0, top + i) : job->strips[0][i];
    JSAMPARRAY planes[] = {rows, job->strips[1], job->strips[2]};
    jpeg_read_raw_data(job->jpeg, planes, count);
    for (size_t i = 0; !direct && i < kept && top + i < part->downsampled_height; i++)
        memcpy(sa_component_at(&luma, 0, top + i), rows[i], luma.columns);
}

static void store_chroma(decoding *job, size_t strip)
{
    const jpeg_component_info *luma = &job->jpeg->comp_info[0], *part = luma + 1;
    const uint8_t *offsets = job->image->layout->offsets;
    sa_component u = sa_image_plane(job->image, 1);
    // The block of the file's samples that each output sample covers.
    unsigned wide = (part->h_samp_factor << u.shift_x) / luma->h_samp_factor;
    unsigned high = (part->v_samp_factor << u.shift_y) / luma->v_samp_factor;
    size_t width = part->downsampled_width, count = sa_min(sa_div_up(width, wide), u.columns);
    size_t top = strip * strip_rows(part);
    size_t rows = sa_min(strip_rows(part), part->downsampled_height - top);

    for (size_t y = 0; y < rows && (top + y) / high < u.rows; y += high) {
        const uint8_t *ordered[2];
        for (unsigned c = 1; c < 3; c++) {
            uint8_t *upper = job->strips[c][y], *lower = job->strips[c][sa_min(y + high, rows) - 1];
            if (width % wide) { // The block's own padding is whatever the encoder chose.
                upper[width] = upper[width - 1];
                lower[width] = lower[width - 1];
            }
            if (wide * high > 1)
                job->kernels.average(job->averaged[c - 1], upper, lower, wide, count);
            ordered[offsets[c]] = wide * high > 1 ? job->averaged[c - 1] : upper;
        }
        uint8_t *out = sa_component_at(&u, 0, (top + y) / high);
        job->kernels.interleave(out, ordered, 2, count);
    }
}

// The rounded mean of the pixels that each sample covers.
static void reduce_component(const sa_image *upright, unsigned index, sa_component to)
{
    size_t columns = sa_min(sa_div_up(upright->width, 1U << to.shift_x), to.columns);
    size_t rows = sa_min(sa_div_up(upright->height, 1U << to.shift_y), to.rows);
    for (size_t y = 0; y < rows; y++) {
        size_t top = y << to.shift_y, bottom = sa_min(top + to.shift_y, upright->height - 1);
        const uint8_t *upper = upright->data + top * upright->width_stride + index;
        const uint8_t *lower = upright->data + bottom * upright->width_stride + index;
        for (size_t x = 0; x < columns; x++) {
            size_t left = 3 * (x << to.shift_x);
            size_t right = sa_min(left + 3 * (size_t)to.shift_x, upright->width_stride - 3);
            *sa_component_at(&to, x, y) =
                (uint8_t)((upper[left] + upper[right] + lower[left] + lower[right] + 2) / 4);
        }
    }
}

// Chroma is repeated to full size, turned with the luma, and reduced again.
static aclError decode_turned(sa_jpeg_reader *reader, const sa_image *image)
{
    j_decompress_ptr jpeg = &reader->jpeg;
    j_common_ptr common = (j_common_ptr)jpeg;
    jpeg->out_color_space = jpeg->jpeg_color_space;
    jpeg->do_fancy_upsampling = FALSE;
    SA_TRY(sa_jpeg_start(reader));
    uint32_t width = reader->info.width, height = reader->info.height;
    size_t step = (size_t)jpeg->output_components;
    sa_image upright = {
        .data = common->mem->alloc_large(common, JPOOL_IMAGE, (size_t)3 * width * height),
        width,
        height,
        3 * width,
        height};
    JSAMPARRAY row = common->mem->alloc_sarray(common, JPOOL_IMAGE, jpeg->image_width * step, 1);
    sa_pixel_steps to = sa_place_upright(&upright, reader->info.orientation);
    for (size_t y = 0; y < jpeg->image_height; y++) {
        jpeg_read_scanlines(jpeg, row, 1);
        for (size_t x = 0; x < jpeg->image_width; x++)
            for (size_t c = 0; c < step; c++)
                sa_placed_pixel(&upright, to, x, y)[c] = (*row)[x * step + c];
    }
    for (unsigned c = 0; c < step; c++)
        reduce_component(&upright, c, sa_image_component(image, c));
    return ACL_SUCCESS;
}

static aclError decode_strips(sa_jpeg_reader *reader, decoding *job)
{
    j_decompress_ptr jpeg = job->jpeg = &reader->jpeg;
    jpeg->raw_data_out = TRUE;
    SA_TRY(sa_jpeg_start(reader));
    allocate_strips(job);
    for (size_t strip = 0; strip < jpeg->total_iMCU_rows; strip++) {
        read_strip(job, strip);
        if (jpeg->num_components == 3)
            store_chroma(job, strip);
    }
    return ACL_SUCCESS;
}

static aclError decode_picture(sa_jpeg_reader *reader, void *context)
{
    decoding *job = context;
    const sa_image *image = job->image;
    const sa_layout *layout;
    // The strips rely on this, and the program may have changed the file since its header was read.
    SA_TRY(choose_layout(&reader->info, image->layout->format, &layout));
    SA_TRY(reader->info.orientation == 1 ? decode_strips(reader, job)
                                         : decode_turned(reader, image));
    jpeg_finish_decompress(&reader->jpeg);
    size_t luma_bytes = (size_t)image->width_stride * image->height_stride;
    if (reader->info.sampling == ACL_JPEG_CSS_GRAY)
        memset(image->data + luma_bytes, CENTERJSAMPLE, sa_image_bytes(image) - luma_bytes);
    sa_image_pad(image, reader->info.width, reader->info.height);
    return ACL_SUCCESS;
}

static aclError decode(const uint8_t *file, size_t size, const sa_image *image)
{
    decoding job = {.image = image};
    job.kernels = *sa_kernels_get()->vpc;
    return sa_jpeg_read(file, size, decode_picture, &job);
}

const sa_decoder *sa_jpeg_decoder(void)
{
    static const sa_decoder decoder = {"YUV_400 or a semi-planar format", writes, read_info,
                                       choose_layout, decode};
    return &decoder;
}
