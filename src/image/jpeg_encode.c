// Encodes YUV as baseline JPEG, keeping its sampling.
#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "image/codec.h"
#include "image/jpeg_errors.h"
#include "kernels/kernels.h"

typedef struct encoding {
    struct jpeg_compress_struct jpeg;
    sa_jpeg_errors errors;
    // jpeg_mem_dest does not tell where its buffer is after a failure, so that would leak.
    struct jpeg_destination_mgr destination;
    uint8_t chunk[8192];
    sa_buffer *out;
    const sa_image *image;
    sa_vpc_kernels kernels;
} encoding;

static void start_chunk(j_compress_ptr jpeg)
{
    encoding *job = (encoding *)jpeg;
    job->destination.next_output_byte = job->chunk;
    job->destination.free_in_buffer = sizeof job->chunk;
}

static void keep_bytes(encoding *job, size_t count)
{
    sa_buffer_append(job->out, job->chunk, count);
    if (job->out->failed)
        ERREXIT1(&job->jpeg, JERR_OUT_OF_MEMORY, 0);
}

// The whole chunk is full, whatever `free_in_buffer` says.
static boolean keep_full_chunk(j_compress_ptr jpeg)
{
    encoding *job = (encoding *)jpeg;
    keep_bytes(job, sizeof job->chunk);
    start_chunk(jpeg);
    return TRUE;
}

static void keep_last_chunk(j_compress_ptr jpeg)
{
    encoding *job = (encoding *)jpeg;
    keep_bytes(job, sizeof job->chunk - job->destination.free_in_buffer);
}

static void describe(encoding *job, int quality)
{
    j_compress_ptr jpeg = &job->jpeg;
    job->destination.init_destination = start_chunk;
    job->destination.empty_output_buffer = keep_full_chunk;
    job->destination.term_destination = keep_last_chunk;
    jpeg->dest = &job->destination;
    jpeg->image_width = job->image->width;
    jpeg->image_height = job->image->height;
    jpeg->input_components = 3;
    jpeg->in_color_space = JCS_YCbCr;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, quality, TRUE);
    jpeg->raw_data_in = TRUE;
    jpeg->comp_info[0].h_samp_factor = 1 << job->image->layout->shift_x;
    jpeg->comp_info[0].v_samp_factor = 1 << job->image->layout->shift_y;
}

// libjpeg wants whole blocks, so the last column and row are repeated.
static void fill_strip(const encoding *job, unsigned index, size_t strip, JSAMPARRAY rows)
{
    const jpeg_component_info *part = &job->jpeg.comp_info[index];
    sa_component source = sa_image_component(job->image, index);
    size_t width = part->downsampled_width, count = (size_t)part->v_samp_factor * DCTSIZE;
    for (size_t i = 0; i < count; i++) {
        size_t y = sa_min(strip * count + i, part->downsampled_height - 1);
        job->kernels.pick(rows[i], sa_component_at(&source, 0, y), source.step, width);
        memset(rows[i] + width, rows[i][width - 1], part->width_in_blocks * DCTSIZE - width);
    }
}

static void write_strips(encoding *job)
{
    j_common_ptr common = (j_common_ptr)&job->jpeg;
    JDIMENSION width = sa_side_up(job->image->width, DCTSIZE);
    JDIMENSION rows = job->jpeg.max_v_samp_factor * DCTSIZE;
    JSAMPARRAY strips[3];
    for (unsigned c = 0; c < 3; c++)
        strips[c] = common->mem->alloc_sarray(common, JPOOL_IMAGE, width, rows);
    for (size_t strip = 0; strip * rows < job->image->height; strip++) {
        for (unsigned c = 0; c < 3; c++)
            fill_strip(job, c, strip, strips[c]);
        jpeg_write_raw_data(&job->jpeg, strips, rows);
    }
}

static aclError encode_guarded(encoding *job, int quality)
{
    if (setjmp(job->errors.escape)) { // The arguments are valid, so only memory can fail.
        char text[JMSG_LENGTH_MAX];
        job->errors.manager.format_message((j_common_ptr)&job->jpeg, text);
        return SA_FAIL(ACL_ERROR_BAD_ALLOC, "the JPEG could not be encoded: %s", text);
    }
    jpeg_create_compress(&job->jpeg);
    describe(job, quality);
    jpeg_start_compress(&job->jpeg, TRUE);
    write_strips(job);
    jpeg_finish_compress(&job->jpeg);
    return ACL_SUCCESS;
}

aclError sa_jpeg_encode(const sa_image *image, int quality, sa_buffer *out)
{
    encoding job = {.out = out, .image = image};
    job.kernels = *sa_kernels_get()->vpc;
    job.jpeg.err = sa_jpeg_errors_init(&job.errors);
    aclError status = encode_guarded(&job, quality);
    jpeg_destroy_compress(&job.jpeg);
    return status;
}
