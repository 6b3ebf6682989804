#include "image/jpeg_reader.h"

#include <limits.h>
#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "image/exif.h"
#include "image/upright.h"

// For the coefficients of a file of several scans. The chip's largest picture takes 384 MiB.
enum { MAX_WORKING_BYTES = 512 << 20 };
// A scan takes a few bytes of the file, and a pass over the whole picture.
enum { MAX_SCANS = 256, MAX_SCANNED_PIXELS_LOG2 = 32 };

#define REFUSE(what, ...)                                                                   \
    SA_FAIL(ACL_ERROR_UNSUPPORTED_JPEG,                                                     \
            "the JPEG " what ", which the chip cannot decode. Save it as a baseline JPEG: " \
            "8-bit, Huffman-coded, grey or YCbCr at 4:4:4, 4:2:2, 4:2:0 or 4:4:0%s",        \
            __VA_ARGS__)

// Cameras pad with zeros before a marker. Other bytes left over in a scan mean that the Huffman
// decoder lost its place.
static bool skipped_only_zeros(const sa_jpeg_reader *reader)
{
    const struct jpeg_source_mgr *source = reader->jpeg.src;
    size_t end = reader->size - sa_min(source->bytes_in_buffer, reader->size);
    size_t count = sa_min((unsigned)reader->errors.manager.msg_parm.i[0], end);
    for (size_t i = end - count; i < end; i++)
        if (reader->file[i] != 0)
            return false;
    return true;
}

// After any other warning, libjpeg would go on and invent pixels. The command takes whatever has
// all its pixels, as Pillow does. If a scan is cut short, a second warning follows that of the end.
static bool is_harmless(sa_jpeg_reader *reader)
{
    switch (reader->errors.manager.msg_code) {
    case JWRN_JFIF_MAJOR:
    case JWRN_ADOBE_XFORM:
    case JWRN_NOT_SEQUENTIAL:
        return true;
    case JWRN_EXTRANEOUS_DATA:
        return reader->beyond_chip || reader->jpeg.input_scan_number == 0 ||
               skipped_only_zeros(reader);
    case JWRN_BOGUS_PROGRESSION:
        return reader->beyond_chip;
    case JWRN_JPEG_EOF:
        reader->ran_out = true;
        return reader->beyond_chip && reader->jpeg.input_scan_number > 0 &&
               !reader->jpeg.arith_code;
    default:
        return false;
    }
}

static void check_message(j_common_ptr jpeg, int level)
{
    if (level < 0 && !is_harmless((sa_jpeg_reader *)jpeg))
        jpeg->err->error_exit(jpeg);
}

// Reads APP1 in place: jpeg_save_markers takes quadratic time on a file of many segments.
static boolean read_app1(j_decompress_ptr jpeg)
{
    struct jpeg_source_mgr *source = jpeg->src;
    const uint8_t *segment = source->next_input_byte;
    size_t length = source->bytes_in_buffer < 2 ? 2 : sa_max(segment[0] << 8 | segment[1], 2);
    if (length > source->bytes_in_buffer)
        ERREXIT(jpeg, JWRN_JPEG_EOF);
    sa_jpeg_reader *reader = (sa_jpeg_reader *)jpeg;
    if (!reader->has_exif && sa_is_exif(segment + 2, length - 2)) {
        reader->has_exif = true;
        reader->exif_orientation = sa_exif_orientation(segment + 2, length - 2);
    } else if (reader->beyond_chip && !reader->xmp_orientation) {
        reader->xmp_orientation = sa_xmp_orientation(segment + 2, length - 2);
    }
    source->skip_input_data(jpeg, (long)length);
    return TRUE;
}

static aclError refuse_size(const sa_jpeg_reader *reader)
{
    if (reader->beyond_chip)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "the JPEG is %ux%u; each side must be from 1 to %ld. Resize it first",
                       reader->jpeg.image_width, reader->jpeg.image_height, JPEG_MAX_DIMENSION);
    return SA_FAIL(ACL_ERROR_UNSUPPORTED_JPEG,
                   "the JPEG is %ux%u, and the chip decodes from %dx%d to %dx%d. Resize it first",
                   reader->jpeg.image_width, reader->jpeg.image_height, SA_JPEG_MIN_SIDE,
                   SA_JPEG_MIN_SIDE, SA_IMAGE_MAX_SIDE, SA_IMAGE_MAX_SIDE);
}

static aclError explain_failure(sa_jpeg_reader *reader)
{
    struct jpeg_error_mgr *manager = &reader->errors.manager;
    char text[JMSG_LENGTH_MAX];
    manager->format_message((j_common_ptr)&reader->jpeg, text);
    switch (reader->ran_out && manager->msg_code != JERR_OUT_OF_MEMORY ? JWRN_JPEG_EOF
                                                                       : manager->msg_code) {
    case JERR_OUT_OF_MEMORY:
        return SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is no memory to decode the JPEG");
    case JERR_NO_BACKING_STORE:
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "the JPEG is %ux%u in several scans, which takes more than %d MiB, the "
                       "limit. Save it as a baseline JPEG",
                       reader->jpeg.image_width, reader->jpeg.image_height,
                       MAX_WORKING_BYTES >> 20);
    case JERR_BAD_PRECISION:
        return REFUSE("has %d-bit samples", reader->jpeg.data_precision, "");
    case JERR_SOF_UNSUPPORTED:
        return REFUSE("is lossless or hierarchical (marker 0x%02X)", manager->msg_parm.i[0], "");
    case JERR_IMAGE_TOO_BIG:
    case JERR_EMPTY_IMAGE:
        return refuse_size(reader);
    case JWRN_JPEG_EOF:
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "the JPEG is truncated: its %zu bytes end before the picture does. Pass the "
                       "whole file, and its full size",
                       reader->size);
    default:
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "the JPEG is damaged (%s). Check that all %zu bytes were copied, or save "
                       "the picture again",
                       text, reader->size);
    }
}

static acldvppJpegFormat sampling_of(const struct jpeg_decompress_struct *jpeg)
{
    if (jpeg->num_components == 1)
        return ACL_JPEG_CSS_GRAY;
    const jpeg_component_info *y = &jpeg->comp_info[0], *u = y + 1, *v = y + 2;
    if (u->h_samp_factor != v->h_samp_factor || u->v_samp_factor != v->v_samp_factor)
        return ACL_JPEG_CSS_UNKNOWN;
    bool full_x = y->h_samp_factor == u->h_samp_factor;
    bool full_y = y->v_samp_factor == u->v_samp_factor;
    if (full_y && y->h_samp_factor == 4 * u->h_samp_factor)
        return ACL_JPEG_CSS_411;
    if ((!full_x && y->h_samp_factor != 2 * u->h_samp_factor) ||
        (!full_y && y->v_samp_factor != 2 * u->v_samp_factor))
        return ACL_JPEG_CSS_UNKNOWN;
    if (full_x)
        return full_y ? ACL_JPEG_CSS_444 : ACL_JPEG_CSS_440;
    return full_y ? ACL_JPEG_CSS_422 : ACL_JPEG_CSS_420;
}

static aclError check_coding(const struct jpeg_decompress_struct *jpeg)
{
    const char *losslessly = ". `jpegtran -optimize` does that without loss";
    if (jpeg->progressive_mode)
        return REFUSE("is progressive", losslessly);
    if (jpeg->arith_code)
        return REFUSE("is arithmetic-coded", losslessly);
    if (jpeg->data_precision != 8) // libjpeg-turbo 3 reads such headers.
        return REFUSE("has %d-bit samples", jpeg->data_precision, "");
    if (jpeg->jpeg_color_space == JCS_RGB)
        return REFUSE("is coded as RGB", "");
    if (jpeg->num_components == 4)
        return REFUSE("is CMYK", "");
    if (jpeg->num_components != 1 && jpeg->num_components != 3)
        return REFUSE("has %d components", jpeg->num_components, "");
    return ACL_SUCCESS;
}

static aclError check_header(sa_jpeg_reader *reader)
{
    const struct jpeg_decompress_struct *jpeg = &reader->jpeg;
    SA_TRY(check_coding(jpeg));
    sa_file_info *info = &reader->info;
    bool transposes = sa_orientation_transposes(info->orientation);
    info->width = transposes ? jpeg->image_height : jpeg->image_width;
    info->height = transposes ? jpeg->image_width : jpeg->image_height;
    info->components = jpeg->num_components;
    info->sampling = sampling_of(jpeg);
    if (info->sampling == ACL_JPEG_CSS_411)
        return REFUSE("is sampled 4:1:1", "");
    const jpeg_component_info *parts = jpeg->comp_info;
    if (info->sampling == ACL_JPEG_CSS_UNKNOWN)
        return REFUSE("has the sampling factors %dx%d, %dx%d and %dx%d", parts[0].h_samp_factor,
                      parts[0].v_samp_factor, parts[1].h_samp_factor, parts[1].v_samp_factor,
                      parts[2].h_samp_factor, parts[2].v_samp_factor, "");
    if (sa_min(info->width, info->height) < SA_JPEG_MIN_SIDE ||
        sa_max(info->width, info->height) > SA_IMAGE_MAX_SIDE)
        return refuse_size(reader);
    return ACL_SUCCESS;
}

static bool starts_with(const uint8_t *file, size_t size, const char *start, size_t length)
{
    return size >= length && memcmp(file, start, length) == 0;
}

static aclError check_signature(const uint8_t *file, size_t size)
{
    if (starts_with(file, size, "\xFF\xD8", 2))
        return ACL_SUCCESS;
    if (starts_with(file, size, "\0\0\0\x0CjP  ", 8) ||
        starts_with(file, size, "\xFF\x4F\xFF\x51", 4))
        return REFUSE("is a JPEG 2000 file", "");
    return SA_FAIL(
        ACL_ERROR_INVALID_PARAM, "the %zu bytes of data are not a JPEG, which starts with FF D8%s",
        size, starts_with(file, size, "\x89PNG", 4) ? ". They are a PNG: use the PNG calls" : "");
}

// Counts up to `most`, passing over the segments as libjpeg does. In a scan's data, FF is followed
// by 0 or by a restart marker.
static size_t count_later_scans(const uint8_t *at, size_t size, size_t most)
{
    enum { TEM = 0x01, SOI = 0xD8, SOS = 0xDA };
    const uint8_t *end = at + size;
    size_t count = 0;
    while (count < most && (at = memchr(at, 0xFF, (size_t)(end - at))) && end - at >= 4 &&
           at[1] != JPEG_EOI) {
        bool has_length = at[1] > TEM && at[1] != 0xFF && (at[1] < JPEG_RST0 || at[1] > SOI);
        count += at[1] == SOS;
        at += has_length ? sa_min(2 + (size_t)(at[2] << 8 | at[3]), (size_t)(end - at)) : 1;
    }
    return count;
}

// They are counted beforehand, since decoding up to the limit takes many seconds.
static aclError check_scans(j_decompress_ptr jpeg)
{
    size_t pixels = (size_t)jpeg->image_width * jpeg->image_height;
    size_t most = sa_min(MAX_SCANS, ((size_t)1 << MAX_SCANNED_PIXELS_LOG2) / pixels);
    if (jpeg_has_multiple_scans(jpeg) &&
        count_later_scans(jpeg->src->next_input_byte, jpeg->src->bytes_in_buffer, most) == most)
        return SA_FAIL(
            ACL_ERROR_INVALID_PARAM,
            "the JPEG has more than %zu scans, which is the limit at %ux%u. Save it again", most,
            jpeg->image_width, jpeg->image_height);
    return ACL_SUCCESS;
}

// libjpeg would allocate for the whole picture before it found a scan too short.
static void require_data(sa_jpeg_reader *reader)
{
    // A block of 8x8 takes at least a bit with Huffman codes. Arithmetic ones have no floor, but
    // only a blank picture comes near a sixteenth of that.
    size_t pixels_per_byte = CHAR_BIT * DCTSIZE2 * (reader->jpeg.arith_code ? 16 : 1);
    size_t pixels = (size_t)reader->jpeg.image_width * reader->jpeg.image_height;
    if (pixels / pixels_per_byte > reader->size)
        ERREXIT(&reader->jpeg, JWRN_JPEG_EOF);
}

// libjpeg gives no warning of this, and makes the missing components grey.
static void require_components(sa_jpeg_reader *reader)
{
    for (int c = 0; c < reader->jpeg.num_components; c++)
        if (!reader->jpeg.comp_info[c].quant_table) // Its first scan sets that.
            ERREXIT(&reader->jpeg, JWRN_JPEG_EOF);
    // A progressive file that is cut between two scans lacks the last bits of its coefficients.
    for (int i = 0; reader->ran_out && reader->jpeg.progressive_mode &&
                    i < reader->jpeg.num_components * DCTSIZE2;
         i++)
        if (reader->jpeg.coef_bits[i / DCTSIZE2][i % DCTSIZE2] != 0)
            ERREXIT(&reader->jpeg, JWRN_JPEG_EOF);
}

aclError sa_jpeg_start(sa_jpeg_reader *reader)
{
    require_data(reader);
    SA_TRY(check_scans(&reader->jpeg));
    jpeg_start_decompress(&reader->jpeg);
    require_components(reader);
    return ACL_SUCCESS;
}

static aclError read_guarded(sa_jpeg_reader *reader, sa_jpeg_work *work, void *context)
{
    if (setjmp(reader->errors.escape))
        return explain_failure(reader);
    jpeg_create_decompress(&reader->jpeg);
    reader->jpeg.mem->max_memory_to_use = MAX_WORKING_BYTES; // Or it would be JPEGMEM's value.
    jpeg_mem_src(&reader->jpeg, reader->file, reader->size);
    jpeg_set_marker_processor(&reader->jpeg, JPEG_APP0 + 1, read_app1);
    jpeg_read_header(&reader->jpeg, TRUE);
    // Segments that come after the first scan change nothing.
    if (reader->exif_orientation || reader->xmp_orientation)
        reader->info.orientation =
            reader->exif_orientation ? reader->exif_orientation : reader->xmp_orientation;
    if (!reader->beyond_chip)
        SA_TRY(check_header(reader));
    return work(reader, context);
}

static aclError read_file(const uint8_t *file, size_t size, bool beyond_chip, sa_jpeg_work *work,
                          void *context)
{
    SA_TRY(check_signature(file, size));
    sa_jpeg_reader reader = {
        .file = file, .size = size, .beyond_chip = beyond_chip, .info.orientation = 1};
    reader.jpeg.err = sa_jpeg_errors_init(&reader.errors);
    reader.jpeg.err->emit_message = check_message;
    aclError status = read_guarded(&reader, work, context);
    jpeg_destroy_decompress(&reader.jpeg);
    return status;
}

aclError sa_jpeg_read(const uint8_t *file, size_t size, sa_jpeg_work *work, void *context)
{
    return read_file(file, size, false, work, context);
}

aclError sa_jpeg_read_any(const uint8_t *file, size_t size, sa_jpeg_work *work, void *context)
{
    return read_file(file, size, true, work, context);
}
