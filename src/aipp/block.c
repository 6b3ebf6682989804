// The parameter block: a header, then a record for each image. The fields' places are in fields.c.
#include <string.h>

#include "aipp/dynamic.h"
#include "aipp/validate.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/fpenv.h"
#include "tensor/half.h"

enum { HEADER_SIZE = 64, RECORD_SIZE = 96, HEADER_COUNT = 4, RECORD_ROTATION = 3 };

#define IN_BLOCK "the AIPP parameter block is not valid: "

// What the block stores for each aclAippInputFormat.
static const uint8_t format_codes[] = {0, 1, 2, 5, 10, 3, 4, 6, 7, 8, 9, 11, 12, 13, 16};

size_t sa_aipp_block_size(size_t count)
{
    size_t size;
    return sa_size_mul(count, RECORD_SIZE, &size) && sa_size_add(size, HEADER_SIZE, &size) ? size
                                                                                           : 0;
}

static void write_fields(const sa_aipp_settings *settings, size_t image, int first, int end,
                         uint8_t *part)
{
    for (int id = first; id < end; id++) {
        const sa_aipp_field *field = &sa_aipp_fields[id];
        double value = sa_aipp_field_get(settings, image, id);
        uint32_t bits = id == SA_FIELD_FORMAT          ? format_codes[(int)value]
                        : field->kind == SA_KIND_FLOAT ? sa_f32_to_f16((float)value)
                                                       : (uint32_t)(int32_t)value;
        for (unsigned i = 0; i < field->block_size; i++)
            part[field->block_offset + i] = (uint8_t)(bits >> 8 * i);
    }
}

void sa_aipp_block_write(const sa_aipp_settings *settings, void *block)
{
    uint8_t *header = block;
    sa_fpenv before = sa_fpenv_push();
    memset(header, 0, sa_aipp_block_size(settings->count));
    write_fields(settings, 0, SA_FIELD_FORMAT, SA_FIELD_FIRST_IMAGE, header);
    header[HEADER_COUNT] = (uint8_t)settings->count;
    for (size_t i = 0; i < settings->count; i++)
        write_fields(settings, i, SA_FIELD_FIRST_IMAGE, SA_FIELD_COUNT,
                     header + HEADER_SIZE + i * RECORD_SIZE);
    sa_fpenv_pop(before);
}

static double read_number(const sa_aipp_field *field, const uint8_t *part)
{
    uint32_t bits = 0;
    for (unsigned i = 0; i < field->block_size; i++)
        bits |= (uint32_t)part[field->block_offset + i] << 8 * i;
    if (field->kind == SA_KIND_FLOAT)
        return sa_f16_to_f32((uint16_t)bits);
    if (field->kind == SA_KIND_BOOL)
        return (int8_t)bits;
    return field->block_size == 2 ? (int16_t)bits : (int32_t)bits;
}

static aclError read_fields(const sa_aipp_origin *origin, const uint8_t *part, int first, int end,
                            sa_aipp_settings *settings)
{
    for (int id = first; id < end; id++) {
        const sa_aipp_field *field = &sa_aipp_fields[id];
        if (field->stage && sa_aipp_field_get(settings, origin->image, field->stage) == 0)
            continue;
        double value = read_number(field, part);
        SA_TRY(sa_aipp_check_field(origin, id, value));
        sa_aipp_field_set(settings, origin->image, id, value);
    }
    return ACL_SUCCESS;
}

static aclError read_format(const uint8_t *header, int32_t *out_format)
{
    uint8_t code = header[sa_aipp_fields[SA_FIELD_FORMAT].block_offset];
    const uint8_t *found = memchr(format_codes, code, sizeof format_codes);
    if (code == 0 || !found)
        return SA_FAIL(ACL_ERROR_GE_PARAM_INVALID,
                       IN_BLOCK "its format code is %d, which is no format; call "
                                "aclmdlSetInputAIPP on this buffer before the model runs",
                       code);
    *out_format = (int32_t)(found - format_codes);
    return ACL_SUCCESS;
}

static aclError read_block(const uint8_t *header, size_t max_src_image_size,
                           sa_aipp_settings *settings, sa_aipp_xy *out_size)
{
    sa_aipp_origin origin = {ACL_ERROR_GE_PARAM_INVALID, .what = IN_BLOCK, .names_image = true};
    SA_TRY(read_format(header, &settings->common.format));
    SA_TRY(read_fields(&origin, header, SA_FIELD_SOURCE, SA_FIELD_FIRST_IMAGE, settings));
    for (; origin.image < settings->count; origin.image++) {
        const uint8_t *record = header + HEADER_SIZE + origin.image * RECORD_SIZE;
        if (record[RECORD_ROTATION] != 0)
            return SA_FAIL(origin.code, IN_BLOCK "image %zu: its rotation is %d; it must be 0",
                           origin.image, (int8_t)record[RECORD_ROTATION]);
        SA_TRY(read_fields(&origin, record, SA_FIELD_FIRST_IMAGE, SA_FIELD_COUNT, settings));
    }
    return sa_aipp_check_batch(&origin, settings, settings->count, max_src_image_size, out_size);
}

aclError sa_aipp_block_read(const void *block, size_t size, size_t count, size_t max_src_image_size,
                            sa_aipp_settings *out_settings, sa_aipp_xy *out_size)
{
    *out_settings = (sa_aipp_settings){0};
    if (count == 0 || count > SA_AIPP_MAX_BATCH)
        return SA_FAIL(ACL_ERROR_GE_PARAM_INVALID,
                       "the batch size is %zu; dynamic AIPP takes from 1 to %d images", count,
                       SA_AIPP_MAX_BATCH);
    if (size < sa_aipp_block_size(count))
        return SA_FAIL(ACL_ERROR_GE_PARAM_INVALID,
                       IN_BLOCK "it has %zu bytes, and a batch of %zu needs %zu", size, count,
                       sa_aipp_block_size(count));
    if (!sa_aipp_settings_init(out_settings, count))
        return ACL_ERROR_GE_MEMORY_ALLOCATION;
    sa_fpenv before = sa_fpenv_push();
    aclError status = read_block(block, max_src_image_size, out_settings, out_size);
    sa_fpenv_pop(before);
    if (status != ACL_SUCCESS)
        sa_aipp_settings_free(out_settings);
    return status;
}
