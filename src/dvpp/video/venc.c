// Encoding channels.
#include <string.h>

#include "base/arith.h"
#include "base/fields.h"
#include "dvpp/accesses.h"
#include "dvpp/buffers.h"
#include "dvpp/profile.h"
#include "dvpp/video/stream_desc.h"
#include "dvpp/video/venc_desc.h"
#include "runtime/direct.h"

typedef struct channel {
    sa_video_channel head;
    sa_venc_settings settings;
    // Under the object's lock:
    sa_video_encoder *encoder;
    bool needs_key_frame;
} channel;

typedef struct encode_send {
    sa_video_send head;
    sa_venc_settings settings;
    int32_t device;
    sa_buffer packet; // Empty if encoding has failed.
    acldvppStreamDesc *output;
    sa_block
        *block; // Holds the packet during the callback, unless the program has a buffer for it.
} encode_send;

static aclError copy_packet(const sa_span *span, void *packet)
{
    memcpy(span->data, packet, span->size);
    return ACL_SUCCESS;
}

static aclError place_packet(encode_send *self, void **out_address)
{
    const size_t size = self->packet.size;
    *out_address = self->settings.buffer;
    if (!self->settings.buffer) {
        SA_TRY(sa_memory_allocate_own(self->device, size, &self->block));
        *out_address = self->block->address;
    } else if (size > self->settings.buffer_size) {
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "the packet has %zu bytes, and BufSize is %u", size,
                       self->settings.buffer_size);
    }
    return sa_access_now((sa_span){"BufAddr", *out_address, size, SA_WRITE, SA_DEVICE_REQUIRED},
                         ACL_ERROR_BAD_ALLOC, copy_packet, self->packet.data);
}

static void prepare_callback(void *argument)
{
    encode_send *self = argument;
    sa_video_send_start(&self->head);
    const sa_call caller = sa_call_swap(self->head.call);
    sa_stream_fields fields = {.format = self->settings.plan.profile, .ret_code = 1};
    void *address;
    if (self->packet.size > 0 && place_packet(self, &address) == ACL_SUCCESS)
        fields = (sa_stream_fields){address, .format = fields.format,
                                    .size = (uint32_t)self->packet.size};
    sa_field_write(self->output, &sa_stream_desc_type, NULL, offsetof(sa_stream_desc, fields),
                   &fields, sizeof fields);
    sa_call_swap(caller);
}

static void call_program(void *argument)
{
    const encode_send *self = argument;
    ((aclvencCallback)self->head.function)((acldvppPicDesc *)self->head.picture.handle,
                                           self->output, self->head.user);
}

static void finalize_send(void *object)
{
    encode_send *self = object;
    sa_handle_close(self->output, &sa_stream_desc_type, NULL);
    sa_memory_free_own(self->block);
    sa_buffer_free(&self->packet);
    sa_video_send_release(&self->head);
}

static void warn_of_picture(const sa_picture *input)
{
    const sa_image *image = &input->image;
    if (image->width_stride != sa_side_up(image->width, 16))
        sa_check_chip_limit("input has width stride %u, and the chip encodes from the width "
                            "rounded up to 16, which is %u",
                            image->width_stride, sa_side_up(image->width, 16));
    if (sa_settings_get()->family == SA_FAMILY_310 &&
        input->given.size >= (size_t)image->width * image->height * 3)
        sa_check_chip_limit(
            "input has size %u, and %s refuses twice width * height * 3 / 2 or more",
            input->given.size, sa_dvpp_chip());
}

static aclError open_input(encode_send *self, const acldvppPicDesc *handle)
{
    sa_picture *input = &self->head.picture;
    const sa_pic_fields *given = &input->given;
    const uint32_t width = self->settings.plan.width, height = self->settings.plan.height;
    SA_TRY(sa_picture_take_input(input, handle, "input", -1));
    if ((given->width && given->width != width) || (given->height && given->height != height))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "input is %ux%u; it must have the channel's size, %ux%u, or none",
                       given->width, given->height, width, height);
    input->is_encoded = true;
    input->image = (sa_image){sa_layout_of(self->settings.format),
                              NULL,
                              width,
                              height,
                              given->width_stride ? given->width_stride : sa_side_up(width, 16),
                              height};
    SA_TRY(sa_picture_check_room(input));
    warn_of_picture(input);
    return sa_picture_open(input, &self->head.pixels, sa_image_bytes(&input->image), SA_READ);
}

static aclError open_output(encode_send *self)
{
    sa_stream_desc *desc = sa_object_new(&sa_stream_desc_type, sizeof *desc);
    if (desc)
        desc->is_encoder_output = true;
    return (self->output = sa_handle_open_own(desc)) ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}

static void hold_input(sa_video_send *self)
{
    SA_SCOPED sa_access_set *accesses = sa_video_send_accesses(self);
    sa_dvpp_reads_rect(accesses, &self->picture, sa_image_whole(&self->picture.image), true);
    sa_accesses_add_range(accesses, "input", SA_USE_READ, self->picture.handle, 1);
    self->hold = sa_check_hold(accesses);
}

static aclError encode(channel *self, sa_callback *callback, bool key_frame)
{
    encode_send *sent = callback->argument;
    SA_TRY(sa_video_send_accept(&sent->head, &self->head));
    hold_input(&sent->head);
    // After a lost packet, only a key frame makes the stream whole again.
    self->needs_key_frame =
        sa_video_encode(self->encoder, &sent->head.picture.image,
                        key_frame || self->needs_key_frame, &sent->packet) != ACL_SUCCESS;
    sa_span_close(&sent->head.pixels);
    sa_callback_push(callback);
    sa_unlock(self);
    return ACL_SUCCESS;
}

aclError aclvencSendFrame(aclvencChannelDesc *channelDesc, acldvppPicDesc *input, void *reserve,
                          aclvencFrameConfig *config, void *userData)
{
    SA_ENTER();
    (void)reserve;
    static const sa_object_type type = {.name = "video frame", .finalize = finalize_send};
    SA_SCOPED channel *self = sa_video_channel_of(channelDesc, &sa_venc_desc_type);
    if (!self)
        return ACL_ERROR_INVALID_PARAM;
    sa_venc_flags flags;
    SA_TRY(SA_FIELD_READ(sa_venc_config, config, "config", flags, &flags));
    if (flags.eos)
        return sa_video_end_stream(&self->head, userData);
    SA_SCOPED sa_callback *callback = sa_video_send_new(&self->head, &type, sizeof(encode_send),
                                                        prepare_callback, call_program, userData);
    if (!callback)
        return ACL_ERROR_BAD_ALLOC;
    encode_send *sent = callback->argument;
    sent->settings = self->settings;
    sent->device = self->head.queue->context->device;
    SA_TRY(open_input(sent, input));
    SA_TRY(open_output(sent));
    return encode(self, callback, flags.key_frame);
}

static void end_stream(sa_video_channel *head)
{
    ((channel *)head)->needs_key_frame = true;
}

static aclError settle_number(const char *name, uint32_t *value, uint32_t usual, uint32_t least,
                              uint32_t most)
{
    *value = *value ? *value : usual;
    if (*value < least || *value > most)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "channelDesc has %s %u; it must be from %u to %u, or 0 for %u", name, *value,
                       least, most, usual);
    return ACL_SUCCESS;
}

static aclError settle_plan(sa_encoding_plan *plan)
{
    if (sa_min(plan->width, plan->height) == 0 ||
        sa_max(plan->width, plan->height) > SA_IMAGE_MAX_SIDE || (plan->width | plan->height) & 1)
        return SA_FAIL(
            ACL_ERROR_INVALID_PARAM,
            "channelDesc has PicWidth %u and PicHeight %u; both must be even, from 2 to %d",
            plan->width, plan->height, SA_IMAGE_MAX_SIDE);
    SA_TRY(settle_number("KeyFrameInterval", &plan->key_frame_interval, 30, 1, 65536));
    SA_TRY(settle_number("SrcRate", &plan->frames_per_second, 30, 1, 240));
    return settle_number("MaxBitRate", &plan->kilobits_per_second, 2000, 2, 614400);
}

static aclError check_buffer(const sa_venc_settings *settings)
{
    if (!settings->buffer != !settings->buffer_size)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "channelDesc has BufAddr %p and BufSize %u; set both or neither",
                       settings->buffer, settings->buffer_size);
    if (!settings->buffer)
        return ACL_SUCCESS;
    if (sa_dvpp_first_generation())
        sa_check_chip_limit("%s takes no BufAddr or BufSize", sa_dvpp_chip());
    sa_span span;
    SA_TRY(
        sa_dvpp_open_buffer(&span, "BufAddr", settings->buffer, settings->buffer_size, SA_WRITE));
    sa_span_close(&span);
    return ACL_SUCCESS;
}

static void warn_of_limits(const sa_encoding_plan *plan)
{
    const sa_family family = sa_settings_get()->family;
    const uint32_t least = family == SA_FAMILY_310B ? 114 : 128;
    const uint32_t most = family == SA_FAMILY_310B ? 8192 : family == SA_FAMILY_310P ? 4096 : 1920;
    if (family & (SA_FAMILY_910 | SA_FAMILY_A2 | SA_FAMILY_A3))
        sa_check_chip_limit("%s has no video encoder", sa_dvpp_chip());
    else if (family != SA_FAMILY_950 && (sa_min(plan->width, plan->height) < least ||
                                         sa_max(plan->width, plan->height) > most))
        sa_check_chip_limit("the pictures are %ux%u, and %s encodes sides from %u to %u",
                            plan->width, plan->height, sa_dvpp_chip(), least, most);
    else if (family == SA_FAMILY_310P && plan->profile != H265_MAIN_LEVEL &&
             plan->width * plan->height > 4096 * 2304)
        sa_check_chip_limit(
            "the pictures are %ux%u, and %s encodes H.264 up to the area of 4096x2304", plan->width,
            plan->height, sa_dvpp_chip());
}

static void finalize_channel(void *object)
{
    channel *self = object;
    sa_release(self->encoder);
    sa_video_channel_release(&self->head);
}

aclError aclvencCreateChannel(aclvencChannelDesc *channelDesc)
{
    SA_ENTER();
    static const sa_object_type type = {.name = "encoding channel", .finalize = finalize_channel};
    SA_TRY(sa_video_require_no_channel(channelDesc, &sa_venc_desc_type));
    SA_SCOPED channel *self = sa_object_new(&type, sizeof *self);
    if (!self)
        return ACL_ERROR_BAD_ALLOC;
    sa_venc_settings *settings = &self->settings;
    SA_TRY(SA_FIELD_READ(sa_venc_desc, channelDesc, "channelDesc", settings, settings));
    self->head.end_stream = end_stream;
    SA_TRY(sa_video_channel_open(&self->head, settings->thread, (sa_any_function)settings->callback,
                                 settings->plan.profile));
    SA_TRY(settle_plan(&settings->plan));
    SA_TRY(check_buffer(settings));
    warn_of_limits(&settings->plan);
    SA_TRY(sa_video_encoder_open(&settings->plan, &self->encoder));
    return sa_video_attach_channel(channelDesc, &sa_venc_desc_type, &self->head);
}

aclError aclvencDestroyChannel(aclvencChannelDesc *channelDesc)
{
    SA_ENTER();
    return sa_video_destroy_channel(channelDesc, &sa_venc_desc_type);
}
