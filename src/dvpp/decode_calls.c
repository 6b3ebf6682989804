// The exported calls that read JPEG and PNG files.
#include "base/entry.h"
#include "base/error.h"
#include "base/log.h"
#include "check/check.h"
#include "dvpp/accesses.h"
#include "dvpp/buffers.h"
#include "dvpp/channel.h"
#include "dvpp/command.h"
#include "dvpp/picture.h"
#include "dvpp/profile.h"
#include "image/codec.h"
#include "runtime/direct.h"

// The size and strides that the chip gives a decoded picture.
static sa_image chip_geometry(const sa_decoder *decoder, const sa_file_info *info,
                              const sa_layout *layout)
{
    sa_image image = {.layout = layout, .width = info->width, .height = info->height};
    bool second = decoder == sa_jpeg_decoder() && sa_dvpp_second_generation_decoder();
    if (second && layout->shift_y) {
        image.width &= ~1U;
        image.height &= ~1U;
    }
    image.width_stride = sa_side_up(image.width, second ? 64 : 128) * layout->pixel_bytes;
    image.height_stride = sa_side_up(image.height, 16);
    return image;
}

typedef struct info_request {
    const sa_decoder *decoder;
    sa_file_info *out_info;
} info_request;

static aclError read_info(const sa_span *file, void *context)
{
    const info_request *request = context;
    if (sa_span_on_device(file) && file->block->kind != SA_BLOCK_LENT &&
        !sa_settings_get()->device_mode && !sa_check_on())
        sa_log(ACL_WARNING,
               "wrong-allocator: data is device memory, from %s, and this call reads it on the "
               "host. Pass the "
               "host's copy of the file",
               file->block->allocated_by.name);
    return request->decoder->read_info(file->data, file->size, request->out_info);
}

static aclError read_host_file(const sa_decoder *decoder, const void *data, uint32_t size,
                               sa_file_info *out_info)
{
    SA_REQUIRE(data);
    sa_span file = {"data", data, size, SA_READ, .place = SA_HOST_EXPECTED};
    return sa_access_now(file, ACL_ERROR_BAD_ALLOC, read_info, &(info_request){decoder, out_info});
}

static aclError report_info(const sa_decoder *decoder, const void *data, uint32_t size,
                            uint32_t *width, uint32_t *height, int32_t *components,
                            acldvppJpegFormat *format)
{
    sa_file_info info = {0};
    SA_TRY(read_host_file(decoder, data, size, &info));
    if (width)
        *width = info.width;
    if (height)
        *height = info.height;
    if (components)
        *components = info.components;
    if (format)
        *format = info.sampling;
    return ACL_SUCCESS;
}

static aclError predict_size(const sa_decoder *decoder, const void *data, uint32_t size,
                             acldvppPixelFormat format, uint32_t *decSize)
{
    SA_REQUIRE(decSize);
    sa_file_info info = {0};
    const sa_layout *layout;
    SA_TRY(read_host_file(decoder, data, size, &info));
    SA_TRY(decoder->choose_layout(&info, format, &layout));
    sa_image image = chip_geometry(decoder, &info, layout);
    *decSize = (uint32_t)sa_image_bytes(&image);
    return ACL_SUCCESS;
}

enum { FILE_SPAN, OUTPUT_SPAN, SPAN_COUNT };

typedef struct decode_command {
    sa_command command;
    const sa_decoder *decoder;
    sa_picture output;
} decode_command;

// Strides that the program set are kept.
static void adopt_geometry(sa_picture *output, sa_image chip)
{
    sa_image *image = &output->image;
    image->layout = chip.layout;
    image->width = chip.width;
    image->height = chip.height;
    image->width_stride = image->width_stride ? image->width_stride : chip.width_stride;
    image->height_stride = image->height_stride ? image->height_stride : chip.height_stride;
    if (image->width_stride != chip.width_stride || image->height_stride != chip.height_stride)
        sa_check_chip_limit(
            "%s has strides %ux%u, but %s decodes %ux%u at strides %ux%u. Use those, or "
            "set none and read them back",
            output->name, image->width_stride, image->height_stride, sa_dvpp_chip(), chip.width,
            chip.height, chip.width_stride, chip.height_stride);
}

static aclError decode_file(const sa_decoder *decoder, const sa_span *file, sa_picture *output,
                            sa_file_info *info)
{
    const sa_layout *layout;
    SA_TRY(decoder->read_info(file->data, file->size, info));
    SA_TRY(decoder->choose_layout(info, output->given.format, &layout));
    adopt_geometry(output, chip_geometry(decoder, info, layout));
    SA_TRY(sa_picture_check_room(output));
    return decoder->decode(file->data, file->size, &output->image);
}

static aclError run_decode(const sa_command *command, sa_access_set *accesses)
{
    const decode_command *self = (const decode_command *)command;
    sa_picture output = self->output;
    sa_file_info info;
    aclError status = decode_file(self->decoder, &command->spans[FILE_SPAN], &output, &info);
    sa_picture_write_back(&output, status);
    sa_dvpp_reads_file(accesses, &command->spans[FILE_SPAN]);
    if (status ==
        ACL_SUCCESS) // The file's size, since the one that is written back may be rounded down.
        sa_dvpp_decodes(accesses, &output, info.width, info.height);
    sa_dvpp_writes_back(accesses, &output, status == ACL_SUCCESS);
    return sa_dvpp_command_status(status);
}

static void release_output(sa_command *command)
{
    sa_picture_release(&((decode_command *)command)->output);
}

static aclError plan_decode(decode_command *self, const void *data, uint32_t size,
                            const acldvppPicDesc *handle)
{
    sa_span *spans = self->command.spans;
    sa_picture *output = &self->output;
    sa_image *image = &output->image;
    SA_TRY(sa_dvpp_open_buffer(&spans[FILE_SPAN], "data", data, size, SA_READ));
    SA_TRY(sa_picture_take(output, handle, "outputDesc", -1));
    output->write_back = SA_BACK_STRIDES | SA_BACK_SIDES | SA_BACK_FORMAT_AND_BYTES;
    if (output->given.format != PIXEL_FORMAT_UNKNOWN &&
        !(image->layout && self->decoder->writes(image->layout)))
        return SA_FAIL(ACL_ERROR_FORMAT_NOT_MATCH, "outputDesc has format %d, %s; it must be %s",
                       (int)output->given.format, sa_format_name(output->given.format),
                       self->decoder->formats);

    // The file is not read before the task runs, so only presets can tell the bytes needed.
    size_t bytes = output->given.size;
    image->width = image->height = 1;
    if (image->layout && image->width_stride && image->height_stride) {
        SA_TRY(sa_picture_check_room(output));
        bytes = sa_image_bytes(image);
    }
    SA_TRY(sa_picture_open(output, &spans[OUTPUT_SPAN], bytes, SA_WRITE));
    return sa_dvpp_require_apart(&spans[FILE_SPAN], &spans[OUTPUT_SPAN]);
}

static aclError queue_decode(const sa_decoder *decoder, const void *data, uint32_t size,
                             const acldvppPicDesc *output, aclrtStream stream)
{
    static const sa_command_type type = {.run = run_decode, .finalize = release_output};
    decode_command *self = sa_command_new(&type, sizeof *self, SPAN_COUNT);
    if (!self)
        return ACL_ERROR_BAD_ALLOC;
    self->decoder = decoder;
    self->command.cost = SIZE_MAX;
    return sa_dvpp_submit(&self->command, plan_decode(self, data, size, output), stream);
}

aclError acldvppJpegGetImageInfo(const void *data, uint32_t size, uint32_t *width, uint32_t *height,
                                 int32_t *components)
{
    SA_ENTER();
    return report_info(sa_jpeg_decoder(), data, size, width, height, components, NULL);
}

aclError acldvppJpegGetImageInfoV2(const void *data, uint32_t size, uint32_t *width,
                                   uint32_t *height, int32_t *components, acldvppJpegFormat *format)
{
    SA_ENTER();
    return report_info(sa_jpeg_decoder(), data, size, width, height, components, format);
}

aclError acldvppPngGetImageInfo(const void *data, uint32_t dataSize, uint32_t *width,
                                uint32_t *height, int32_t *components)
{
    SA_ENTER();
    return report_info(sa_png_decoder(), data, dataSize, width, height, components, NULL);
}

aclError acldvppJpegPredictDecSize(const void *data, uint32_t dataSize,
                                   acldvppPixelFormat outputPixelFormat, uint32_t *decSize)
{
    SA_ENTER();
    return predict_size(sa_jpeg_decoder(), data, dataSize, outputPixelFormat, decSize);
}

aclError acldvppPngPredictDecSize(const void *data, uint32_t dataSize,
                                  acldvppPixelFormat outputPixelFormat, uint32_t *decSize)
{
    SA_ENTER();
    return predict_size(sa_png_decoder(), data, dataSize, outputPixelFormat, decSize);
}

aclError acldvppJpegDecodeAsync(acldvppChannelDesc *channelDesc, const void *data, uint32_t size,
                                acldvppPicDesc *outputDesc, aclrtStream stream)
{
    SA_ENTER();
    SA_TRY(sa_channel_require(channelDesc, DVPP_CHNMODE_JPEGD));
    return queue_decode(sa_jpeg_decoder(), data, size, outputDesc, stream);
}

aclError acldvppPngDecodeAsync(acldvppChannelDesc *channelDesc, const void *data, uint32_t size,
                               acldvppPicDesc *outputDesc, aclrtStream stream)
{
    SA_ENTER();
    SA_TRY(sa_channel_require(channelDesc, DVPP_CHNMODE_PNGD));
    return queue_decode(sa_png_decoder(), data, size, outputDesc, stream);
}
