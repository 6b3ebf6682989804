// Decodes an H.264 clip. VPC scales the middle of each frame, dynamic AIPP feeds that to a
// classifier, and what the classifier saw is encoded as H.265.
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "acl/ops/acl_dvpp.h"
#include "classifier.h"

enum { MOST_FRAME_BYTES = 1920 * 1088 * 3 / 2, SCALED_BYTES = MODEL_SIDE * MODEL_SIDE * 3 / 2 };

static struct {
    aclrtContext context;
    classifier model;
    aclmdlAIPP *aipp;
    acldvppChannelDesc *vpc;
    aclvencChannelDesc *encoder;
    aclvencFrameConfig *encoding;
    FILE *output;
    size_t frames, bytes;
    atomic_bool done;
} app;

static acldvppPicDesc *new_picture(uint32_t size)
{
    void *data;
    CHECK(acldvppMalloc(&data, size));
    acldvppPicDesc *picture = acldvppCreatePicDesc();
    CHECK(acldvppSetPicDescData(picture, data));
    CHECK(acldvppSetPicDescSize(picture, size));
    CHECK(acldvppSetPicDescFormat(picture, PIXEL_FORMAT_YUV_SEMIPLANAR_420));
    return picture;
}

static void free_picture(acldvppPicDesc *picture)
{
    CHECK(acldvppFree(acldvppGetPicDescData(picture)));
    CHECK(acldvppDestroyPicDesc(picture));
}

static acldvppPicDesc *scale_middle(acldvppPicDesc *frame)
{
    uint32_t width = acldvppGetPicDescWidth(frame), height = acldvppGetPicDescHeight(frame);
    uint32_t side = (width < height ? width : height) * 7 / 16 * 2;
    uint32_t left = (width - side) / 4 * 2, top = (height - side) / 4 * 2;
    acldvppRoiConfig *area = acldvppCreateRoiConfig(left, left + side - 1, top, top + side - 1);
    acldvppPicDesc *scaled = new_picture(SCALED_BYTES);
    CHECK(acldvppSetPicDescWidth(scaled, MODEL_SIDE));
    CHECK(acldvppSetPicDescHeight(scaled, MODEL_SIDE));
    CHECK(acldvppSetPicDescWidthStride(scaled, MODEL_SIDE));
    CHECK(acldvppSetPicDescHeightStride(scaled, MODEL_SIDE));
    CHECK(acldvppVpcCropAsync(app.vpc, frame, scaled, area, NULL));
    CHECK(aclrtSynchronizeStream(NULL));
    CHECK(acldvppDestroyRoiConfig(area));
    return scaled;
}

static void on_decoded(acldvppStreamDesc *packet, acldvppPicDesc *frame, void *unused)
{
    (void)unused;
    if (acldvppGetPicDescRetCode(frame) == 0) {
        acldvppPicDesc *scaled = scale_middle(frame);
        classify(&app.model, acldvppGetPicDescData(scaled), SCALED_BYTES, app.aipp);
        print_best(&app.model, 1);
        CHECK(aclvencSendFrame(app.encoder, scaled, NULL, app.encoding, NULL));
    }
    free_picture(frame);
    CHECK(acldvppFree(acldvppGetStreamDescData(packet)));
    CHECK(acldvppDestroyStreamDesc(packet));
}

static void on_encoded(acldvppPicDesc *frame, acldvppStreamDesc *packet, void *unused)
{
    (void)unused;
    CHECK(acldvppGetStreamDescRetCode(packet));
    size_t size = acldvppGetStreamDescSize(packet);
    void *bytes = copy_to_host(acldvppGetStreamDescData(packet), size);
    REQUIRE(fwrite(bytes, 1, size, app.output) == size);
    CHECK(aclrtFreeHost(bytes));
    free_picture(frame);
    app.frames++;
    app.bytes += size;
}

static void *serve_callbacks(void *unused)
{
    CHECK(aclrtSetCurrentContext(app.context));
    while (!app.done)
        aclrtProcessReport(50);
    return unused;
}

static void send_packet(aclvdecChannelDesc *decoder, const uint8_t *bytes, uint32_t size)
{
    void *data;
    CHECK(acldvppMalloc(&data, size));
    CHECK(aclrtMemcpy(data, size, bytes, size, ACL_MEMCPY_HOST_TO_DEVICE));
    acldvppStreamDesc *packet = acldvppCreateStreamDesc();
    CHECK(acldvppSetStreamDescData(packet, data));
    CHECK(acldvppSetStreamDescSize(packet, size));
    CHECK(aclvdecSendFrame(decoder, packet, new_picture(MOST_FRAME_BYTES), NULL, NULL));
}

// A packet is one frame. Real programs get theirs from a demuxer, such as FFmpeg's.
static void send_clip(aclvdecChannelDesc *decoder, const char *path)
{
    static uint8_t clip[16 << 20];
    FILE *file = open_file(path, "rb");
    size_t size = fread(clip, 1, sizeof clip, file), start = 0;
    REQUIRE(feof(file));
    fclose(file);
    bool has_slice = false;
    for (size_t at = 0; at + 4 < size; at++) {
        if (memcmp(clip + at, "\0\0\1", 3) != 0)
            continue;
        bool is_slice = (clip[at + 3] & 31) == 1 || (clip[at + 3] & 31) == 5;
        if (has_slice && (!is_slice || clip[at + 4] & 0x80)) {
            send_packet(decoder, clip + start, (uint32_t)(at - start));
            start = at;
        }
        has_slice = is_slice;
    }
    send_packet(decoder, clip + start, (uint32_t)(size - start));
}

static void decode(const char *path, pthread_t thread)
{
    aclvdecChannelDesc *decoder = aclvdecCreateChannelDesc();
    CHECK(aclvdecSetChannelDescThreadId(decoder, thread));
    CHECK(aclvdecSetChannelDescCallback(decoder, on_decoded));
    CHECK(aclvdecSetChannelDescEnType(decoder, H264_HIGH_LEVEL));
    CHECK(aclvdecCreateChannel(decoder));
    send_clip(decoder, path);
    CHECK(aclvdecDestroyChannel(decoder)); // It returns once every frame has had its callback.
    CHECK(aclvdecDestroyChannelDesc(decoder));
}

static void transcode(const char *path, pthread_t thread)
{
    app.encoder = aclvencCreateChannelDesc();
    app.encoding = aclvencCreateFrameConfig();
    CHECK(aclvencSetChannelDescThreadId(app.encoder, thread));
    CHECK(aclvencSetChannelDescCallback(app.encoder, on_encoded));
    CHECK(aclvencSetChannelDescEnType(app.encoder, H265_MAIN_LEVEL));
    CHECK(aclvencSetChannelDescPicWidth(app.encoder, MODEL_SIDE));
    CHECK(aclvencSetChannelDescPicHeight(app.encoder, MODEL_SIDE));
    CHECK(aclvencCreateChannel(app.encoder));
    decode(path, thread);
    CHECK(aclvencDestroyChannel(app.encoder));
    CHECK(aclvencDestroyChannelDesc(app.encoder));
    CHECK(aclvencDestroyFrameConfig(app.encoding));
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fprintf(stderr, "usage: %s MODEL.om LABELS.txt CLIP.h264 OUTPUT.h265\n", argv[0]);
        return EXIT_FAILURE;
    }
    CHECK(aclInit(NULL));
    CHECK(aclrtSetDevice(0));
    CHECK(aclrtGetCurrentContext(&app.context));
    app.model = load_classifier(argv[1], argv[2]);
    app.aipp = imagenet_settings(MODEL_SIDE, MODEL_SIDE);
    // Video has BT.601's narrow range, unlike a JPEG.
    CHECK(aclmdlSetAIPPCscParams(app.aipp, 1, 298, 0, 409, 298, -100, -208, 298, 516, 0, 0, 0, 0,
                                 16, 128, 128));
    CHECK(acldvppCreateChannel(app.vpc = acldvppCreateChannelDesc()));
    app.output = open_file(argv[4], "wb");

    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, serve_callbacks, NULL));
    transcode(argv[3], thread);
    app.done = true;
    CHECK(pthread_join(thread, NULL));
    CHECK(fclose(app.output));
    printf("  %zu frames, encoded into the %zu bytes of %s\n", app.frames, app.bytes, argv[4]);

    CHECK(acldvppDestroyChannel(app.vpc));
    CHECK(acldvppDestroyChannelDesc(app.vpc));
    CHECK(aclmdlDestroyAIPP(app.aipp));
    unload_classifier(&app.model);
    CHECK(aclrtResetDevice(0));
    CHECK(aclFinalize());
    return app.frames > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
