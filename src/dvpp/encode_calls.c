// The exported calls that write JPEG files.
#include <string.h>

#include "base/entry.h"
#include "base/error.h"
#include "check/check.h"
#include "dvpp/accesses.h"
#include "dvpp/buffers.h"
#include "dvpp/channel.h"
#include "dvpp/command.h"
#include "dvpp/configs.h"
#include "dvpp/picture.h"
#include "image/codec.h"

enum { INPUT_SPAN, FILE_SPAN, LENGTH_SPAN, SPAN_COUNT };

typedef struct encode_command {
    sa_command command;
    sa_picture input;
    int quality;
} encode_command;

static aclError take_input(sa_picture *input, const acldvppPicDesc *handle)
{
    SA_TRY(sa_picture_take_input(input, handle, "inputDesc", -1));
    const sa_layout *layout = input->image.layout;
    if (!layout || !(layout->shift_y || layout->pixel_bytes == 2))
        return SA_FAIL(ACL_ERROR_FORMAT_NOT_MATCH,
                       "inputDesc has format %d, %s; it must be NV12, NV21 or packed 4:2:2. "
                       "Convert it with VPC first",
                       (int)input->given.format, sa_format_name(input->given.format));
    return sa_picture_check_shape(input, SA_JPEG_MIN_SIDE);
}

aclError acldvppJpegPredictEncSize(const acldvppPicDesc *inputDesc,
                                   const acldvppJpegeConfig *config, uint32_t *size)
{
    SA_ENTER();
    SA_REQUIRE(size);
    int quality;
    SA_TRY(sa_jpege_config_get(config, "config", &quality));
    sa_picture input = {0};
    aclError status = take_input(&input, inputDesc);
    if (status == ACL_SUCCESS)
        *size = sa_side_up(input.image.width, 16) * sa_side_up(input.image.height, 16) * 4 + 4096;
    sa_picture_release(&input);
    return status;
}

static aclError store_file(const sa_span *spans, const sa_buffer *file, sa_access_set *accesses)
{
    if (file->size > spans[FILE_SPAN].size)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "the JPEG needs %zu bytes, but *size was %zu. Before each call, allocate "
                       "and set what acldvppJpegPredictEncSize gives",
                       file->size, spans[FILE_SPAN].size);
    uint32_t length = (uint32_t)file->size;
    sa_accesses_add_range(accesses, "data", SA_USE_WRITE, spans[FILE_SPAN].address, file->size);
    sa_accesses_add_range(accesses, "size", SA_USE_WRITE, spans[LENGTH_SPAN].address,
                          sizeof length);
    memcpy(spans[FILE_SPAN].data, file->data, file->size);
    memcpy(spans[LENGTH_SPAN].data, &length, sizeof length);
    return ACL_SUCCESS;
}

static aclError run_encode(const sa_command *command, sa_access_set *accesses)
{
    const encode_command *self = (const encode_command *)command;
    sa_dvpp_reads_rect(accesses, &self->input, sa_image_whole(&self->input.image), true);
    sa_buffer file = {0};
    aclError status = sa_jpeg_encode(&self->input.image, self->quality, &file);
    if (status == ACL_SUCCESS)
        status = store_file(command->spans, &file, accesses);
    sa_buffer_free(&file);
    return sa_dvpp_command_status(status);
}

static void release_input(sa_command *command)
{
    sa_picture_release(&((encode_command *)command)->input);
}

static void warn_of_limits(const sa_picture *input)
{
    const sa_image *image = &input->image;
    uint32_t rows = sa_side_up(image->height, 16);
    if (image->width_stride % 16 != 0)
        sa_check_chip_limit(
            "inputDesc has width stride %u, and the encoder needs a multiple of 16. "
            "Lay the picture out at %u",
            image->width_stride, sa_side_up(image->width_stride, 16));
    if (image->height_stride != image->height && image->height_stride != rows)
        sa_check_chip_limit(
            "inputDesc has height stride %u, and the encoder needs the height or the "
            "next multiple of 16. Lay the picture out at %u or %u",
            image->height_stride, image->height, rows);
    if (sa_picture_splits_chroma(input))
        sa_check_chip_limit(
            "inputDesc is %ux%u, and %s needs an even size, so it is rounded down. Set "
            "an even size",
            image->width, image->height, image->layout->name);
}

static aclError plan_encode(encode_command *self, const acldvppPicDesc *handle, const void *data,
                            const uint32_t *size)
{
    sa_span *spans = self->command.spans;
    sa_picture *input = &self->input;
    SA_TRY(take_input(input, handle));
    SA_TRY(sa_picture_check_room(input));
    SA_TRY(sa_picture_open(input, &spans[INPUT_SPAN], sa_image_bytes(&input->image), SA_READ));
    spans[LENGTH_SPAN] =
        (sa_span){.name = "size", .address = size, .size = sizeof *size, .access = SA_WRITE};
    SA_TRY(sa_span_open(&spans[LENGTH_SPAN], ACL_ERROR_INVALID_PARAM));
    uint32_t capacity;
    memcpy(&capacity, spans[LENGTH_SPAN].data, sizeof capacity);
    SA_TRY(sa_dvpp_open_buffer(&spans[FILE_SPAN], "data", data, capacity, SA_WRITE));
    SA_TRY(sa_dvpp_require_apart(&spans[INPUT_SPAN], &spans[FILE_SPAN]));
    warn_of_limits(input);
    input->image.width -= input->image.width & input->image.layout->shift_x;
    input->image.height -= input->image.height & input->image.layout->shift_y;
    return ACL_SUCCESS;
}

aclError acldvppJpegEncodeAsync(acldvppChannelDesc *channelDesc, acldvppPicDesc *inputDesc,
                                const void *data, uint32_t *size, acldvppJpegeConfig *config,
                                aclrtStream stream)
{
    static const sa_command_type type = {.run = run_encode, .finalize = release_input};
    SA_ENTER();
    SA_TRY(sa_channel_require(channelDesc, DVPP_CHNMODE_JPEGE));
    int quality;
    SA_TRY(sa_jpege_config_get(config, "config", &quality));
    encode_command *self = sa_command_new(&type, sizeof *self, SPAN_COUNT);
    if (!self)
        return ACL_ERROR_BAD_ALLOC;
    self->quality = quality;
    self->command.cost = SIZE_MAX;
    return sa_dvpp_submit(&self->command, plan_encode(self, inputDesc, data, size), stream);
}
