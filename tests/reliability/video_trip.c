#include "video_trip.h"

#include <stdlib.h>

#include "steps.h"

enum { FRAME_SIDE = 128, FRAME_BYTES = FRAME_SIDE * FRAME_SIDE * 3 / 2 };

typedef struct trip {
    aclvencChannelDesc *encoder;
    aclvdecChannelDesc *decoder;
    aclvencFrameConfig *config;
    acldvppPicDesc *source;
    void *pixels;
    aclrtContext context;
    uint8_t value;
    size_t decoded;
    aclError outcome;
} trip;

static void *serve(void *argument)
{
    const callback_thread *self = argument;
    while (!self->done)
        aclrtProcessReport(5);
    return NULL;
}

void start_callback_thread(callback_thread *self)
{
    self->done = false;
    if (pthread_create(&self->id, NULL, serve, self) != 0)
        abort();
}

void stop_callback_thread(callback_thread *self)
{
    self->done = true;
    pthread_join(self->id, NULL);
}

static void free_frame(acldvppStreamDesc *packet, acldvppPicDesc *picture)
{
    if (packet && acldvppGetStreamDescData(packet))
        acldvppFree(acldvppGetStreamDescData(packet));
    if (picture && acldvppGetPicDescData(picture))
        acldvppFree(acldvppGetPicDescData(picture));
    acldvppDestroyStreamDesc(packet);
    if (picture)
        acldvppDestroyPicDesc(picture);
}

static void on_decoded(acldvppStreamDesc *packet, acldvppPicDesc *picture, void *user)
{
    trip *self = user;
    uint8_t level;
    if (acldvppGetPicDescRetCode(picture) != 0 ||
        aclrtMemcpy(&level, 1, acldvppGetPicDescData(picture), 1, ACL_MEMCPY_DEVICE_TO_HOST))
        self->outcome = FRAME_FAILED;
    else if (abs(level - self->value) > 1 && self->outcome == ACL_SUCCESS)
        self->outcome = WRONG_RESULT;
    self->decoded++;
    free_frame(packet, picture);
}

static aclError pass_on(trip *self, const acldvppStreamDesc *made, acldvppStreamDesc *packet,
                        acldvppPicDesc *picture)
{
    const uint32_t size = acldvppGetStreamDescSize(made);
    void *bytes, *pixels;
    NEED(packet && picture && acldvppGetStreamDescRetCode(made) == 0);
    SA_TRY(aclrtSetCurrentContext(self->context));
    SA_TRY(acldvppMalloc(&bytes, size));
    SA_TRY(acldvppSetStreamDescData(packet, bytes) | acldvppSetStreamDescSize(packet, size));
    SA_TRY(acldvppMalloc(&pixels, FRAME_BYTES));
    SA_TRY(acldvppSetPicDescData(picture, pixels) | acldvppSetPicDescSize(picture, FRAME_BYTES));
    SA_TRY(aclrtMemcpy(bytes, size, acldvppGetStreamDescData(made), size,
                       ACL_MEMCPY_DEVICE_TO_DEVICE));
    return aclvdecSendFrame(self->decoder, packet, picture, NULL, self);
}

static void on_encoded(acldvppPicDesc *source, acldvppStreamDesc *made, void *user)
{
    (void)source;
    acldvppStreamDesc *packet = acldvppCreateStreamDesc();
    acldvppPicDesc *picture = acldvppCreatePicDesc();
    if (pass_on(user, made, packet, picture) != ACL_SUCCESS) {
        ((trip *)user)->outcome = FRAME_FAILED;
        free_frame(packet, picture);
    }
}

static aclError encode(trip *self, pthread_t thread, size_t frames)
{
    SA_TRY(aclvencSetChannelDescThreadId(self->encoder, thread) |
           aclvencSetChannelDescCallback(self->encoder, on_encoded) |
           aclvencSetChannelDescEnType(self->encoder, H264_MAIN_LEVEL) |
           aclvencSetChannelDescPicWidth(self->encoder, FRAME_SIDE) |
           aclvencSetChannelDescPicHeight(self->encoder, FRAME_SIDE));
    SA_TRY(aclvencCreateChannel(self->encoder));
    aclError status = ACL_SUCCESS;
    for (size_t i = 0; i < frames && status == ACL_SUCCESS; i++)
        status = aclvencSendFrame(self->encoder, self->source, NULL, self->config, self);
    return status | aclvencDestroyChannel(self->encoder);
}

static aclError run_trip(trip *self, pthread_t thread, size_t frames)
{
    SA_TRY(aclrtGetCurrentContext(&self->context));
    NEED(self->encoder = aclvencCreateChannelDesc());
    NEED(self->decoder = aclvdecCreateChannelDesc());
    NEED(self->config = aclvencCreateFrameConfig());
    NEED(self->source = acldvppCreatePicDesc());
    SA_TRY(fill_block(&self->pixels, FRAME_BYTES, self->value));
    SA_TRY(acldvppSetPicDescData(self->source, self->pixels) |
           acldvppSetPicDescSize(self->source, FRAME_BYTES));
    SA_TRY(aclvdecSetChannelDescThreadId(self->decoder, thread) |
           aclvdecSetChannelDescCallback(self->decoder, on_decoded) |
           aclvdecSetChannelDescEnType(self->decoder, H264_MAIN_LEVEL) |
           aclvdecSetChannelDescChannelId(self->decoder, self->value));
    SA_TRY(aclvdecCreateChannel(self->decoder));
    const aclError status = encode(self, thread, frames);
    SA_TRY(status | aclvdecDestroyChannel(self->decoder));
    SA_TRY(self->outcome);
    return self->decoded == frames ? ACL_SUCCESS : WRONG_RESULT;
}

aclError encode_and_decode(const callback_thread *thread, uint8_t value, size_t frames)
{
    trip self = {.value = value};
    const aclError status = run_trip(&self, thread->id, frames);
    aclvencDestroyChannelDesc(self.encoder);
    aclvdecDestroyChannelDesc(self.decoder);
    aclvencDestroyFrameConfig(self.config);
    if (self.source)
        acldvppDestroyPicDesc(self.source);
    if (self.pixels)
        acldvppFree(self.pixels);
    return status;
}
