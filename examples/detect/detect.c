// Finds the text in a JPEG: the decoder, a letterbox in VPC, dynamic AIPP and a detector. It prints
// each box as left, top, right and bottom, and draws it. `softacl config` writes aipp.h.
#include "../example.h"
#include "aipp.h"

enum { AREA = MODEL_WIDTH * MODEL_HEIGHT, LEAST_PIXELS = 30, LINE_WIDTH = 4 };

typedef struct box {
    double left, top, right, bottom;
} box;

static void *dvpp_memory(size_t size)
{
    void *memory;
    CHECK(acldvppMalloc(&memory, size));
    return memory;
}

static void write_file(const char *path, const void *data, size_t size)
{
    FILE *file = open_file(path, "wb");
    REQUIRE(fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

// The decoder fills in the frame's size and strides.
static void decode(acldvppChannelDesc *channel, const char *path, acldvppPicDesc *frame)
{
    FILE *file = open_file(path, "rb");
    REQUIRE(fseek(file, 0, SEEK_END) == 0 && ftell(file) > 0);
    uint32_t size = (uint32_t)ftell(file), decoded_size;
    void *host = host_memory(size), *jpeg = dvpp_memory(size);
    REQUIRE(fseek(file, 0, SEEK_SET) == 0 && fread(host, 1, size, file) == size);
    fclose(file);
    CHECK(aclrtMemcpy(jpeg, size, host, size, ACL_MEMCPY_HOST_TO_DEVICE));
    CHECK(acldvppJpegPredictDecSize(host, size, PIXEL_FORMAT_YUV_SEMIPLANAR_420, &decoded_size));
    CHECK(acldvppSetPicDescData(frame, dvpp_memory(decoded_size)));
    CHECK(acldvppSetPicDescSize(frame, decoded_size));
    CHECK(acldvppSetPicDescFormat(frame, PIXEL_FORMAT_YUV_SEMIPLANAR_420));
    CHECK(acldvppJpegDecodeAsync(channel, jpeg, size, frame, NULL));
    CHECK(aclrtSynchronizeStream(NULL));
    CHECK(acldvppFree(jpeg));
    CHECK(aclrtFreeHost(host));
}

// Returns how likely each pixel is to be text, in pinned memory.
static float *run_detector(const char *path, void *fitted)
{
    uint32_t model;
    size_t settings_size;
    CHECK(aclmdlLoadFromFile(path, &model));
    CHECK(aclmdlGetAippDataSize(1, &settings_size));
    const size_t sizes[] = {FRAME_BYTES, settings_size, AREA * sizeof(float)};
    void *memory[] = {fitted, device_memory(sizes[1]), device_memory(sizes[2])};
    aclmdlDataset *inputs = aclmdlCreateDataset(), *outputs = aclmdlCreateDataset();
    aclDataBuffer *buffers[3];
    for (size_t i = 0; i < 3; i++) {
        buffers[i] = aclCreateDataBuffer(memory[i], sizes[i]);
        CHECK(aclmdlAddDatasetBuffer(i < 2 ? inputs : outputs, buffers[i]));
    }
    CHECK(set_aipp(model, inputs, 1));
    CHECK(aclmdlExecute(model, inputs, outputs));
    float *scores = copy_to_host(memory[2], sizes[2]);

    for (size_t i = 0; i < 3; i++)
        CHECK(aclDestroyDataBuffer(buffers[i]));
    CHECK(aclmdlDestroyDataset(inputs));
    CHECK(aclmdlDestroyDataset(outputs));
    CHECK(aclrtFree(memory[1]));
    CHECK(aclrtFree(memory[2]));
    CHECK(aclmdlUnload(model));
    return scores;
}

// Clears the connected region of text at `start`, and returns its number of pixels.
static size_t take_region(float *scores, int start, box *out)
{
    static int queue[AREA];
    size_t count = 0;
    *out = (box){MODEL_WIDTH, MODEL_HEIGHT, 0, 0};
    for (int at = start, next = 0; at >= 0; at = (size_t)next < count ? queue[next++] : -1) {
        const int x = at % MODEL_WIDTH, y = at / MODEL_WIDTH;
        const int near[] = {at, x > 0 ? at - 1 : at, x + 1 < MODEL_WIDTH ? at + 1 : at,
                            y > 0 ? at - MODEL_WIDTH : at,
                            y + 1 < MODEL_HEIGHT ? at + MODEL_WIDTH : at};
        for (size_t i = 0; i < 5; i++) {
            if (scores[near[i]] > 0.3F) {
                scores[near[i]] = 0;
                queue[count++] = near[i];
            }
        }
        *out = (box){fmin(out->left, x), fmin(out->top, y), fmax(out->right, x + 1),
                     fmax(out->bottom, y + 1)};
    }
    return count;
}

// The detector marks a shrunk region, which is grown again.
static box in_picture(box region, const frame_mapping *back)
{
    const double width = region.right - region.left, height = region.bottom - region.top;
    const double margin = 0.75 * width * height / (width + height);
    return (box){(region.left - margin) * back->scale_x + back->offset_x,
                 (region.top - margin) * back->scale_y + back->offset_y,
                 (region.right + margin) * back->scale_x + back->offset_x,
                 (region.bottom + margin) * back->scale_y + back->offset_y};
}

static void draw(uint8_t *nv12, const acldvppPicDesc *frame, box b)
{
    const size_t stride = acldvppGetPicDescWidthStride(frame);
    const double right = fmin(b.right, acldvppGetPicDescWidth(frame)),
                 bottom = fmin(b.bottom, acldvppGetPicDescHeight(frame));
    uint8_t *chroma = nv12 + stride * acldvppGetPicDescHeightStride(frame);
    for (size_t y = (size_t)fmax(b.top, 0); (double)y < bottom; y++) {
        for (size_t x = (size_t)fmax(b.left, 0); (double)x < right; x++) {
            if (fmin(fmin((double)x - b.left, b.right - (double)x),
                     fmin((double)y - b.top, b.bottom - (double)y)) < LINE_WIDTH) {
                nv12[y * stride + x] = 150; // Green.
                chroma[y / 2 * stride + x / 2 * 2] = 44;
                chroma[y / 2 * stride + x / 2 * 2 + 1] = 21;
            }
        }
    }
}

static void report_boxes(float *scores, const frame_mapping *back, const acldvppPicDesc *frame)
{
    const size_t size = acldvppGetPicDescSize(frame);
    uint8_t *nv12 = copy_to_host(acldvppGetPicDescData(frame), size);
    for (int at = 0; at < AREA; at++) {
        box found;
        if (take_region(scores, at, &found) < LEAST_PIXELS)
            continue;
        found = in_picture(found, back);
        printf("%.1f %.1f %.1f %.1f\n", found.left, found.top, found.right, found.bottom);
        draw(nv12, frame, found);
    }
    CHECK(aclrtMemcpy(acldvppGetPicDescData(frame), size, nv12, size, ACL_MEMCPY_HOST_TO_DEVICE));
    CHECK(aclrtFreeHost(nv12));
}

static void encode(acldvppChannelDesc *channel, acldvppPicDesc *frame, const char *path)
{
    uint32_t size;
    acldvppJpegeConfig *config = acldvppCreateJpegeConfig();
    CHECK(acldvppSetJpegeConfigLevel(config, 75));
    CHECK(acldvppJpegPredictEncSize(frame, config, &size));
    void *jpeg = dvpp_memory(size);
    CHECK(acldvppJpegEncodeAsync(channel, frame, jpeg, &size, config, NULL));
    CHECK(aclrtSynchronizeStream(NULL));
    void *host = copy_to_host(jpeg, size);
    write_file(path, host, size);
    CHECK(aclrtFreeHost(host));
    CHECK(acldvppFree(jpeg));
    CHECK(acldvppDestroyJpegeConfig(config));
}

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 5) {
        fprintf(stderr, "usage: %s MODEL.om PICTURE.jpg BOXES.jpg [SCORES.bin]\n", argv[0]);
        return EXIT_FAILURE;
    }
    CHECK(aclInit(NULL));
    CHECK(aclrtSetDevice(0));
    acldvppChannelDesc *channel = acldvppCreateChannelDesc();
    CHECK(acldvppCreateChannel(channel));
    acldvppBatchPicDesc *frames = acldvppCreateBatchPicDesc(1);
    acldvppPicDesc *frame = acldvppGetPicDesc(frames, 0);
    void *fitted = dvpp_memory(FRAME_BYTES);

    frame_mapping back;
    decode(channel, argv[2], frame);
    CHECK(fit_frame(channel, frames, fitted, NULL, &back));
    float *scores = run_detector(argv[1], fitted);
    if (argc == 5)
        write_file(argv[4], scores, AREA * sizeof *scores);
    report_boxes(scores, &back, frame);
    encode(channel, frame, argv[3]);

    CHECK(aclrtFreeHost(scores));
    CHECK(acldvppFree(fitted));
    CHECK(acldvppFree(acldvppGetPicDescData(frame)));
    CHECK(acldvppDestroyBatchPicDesc(frames));
    CHECK(acldvppDestroyChannel(channel));
    CHECK(acldvppDestroyChannelDesc(channel));
    CHECK(aclrtResetDevice(0));
    CHECK(aclFinalize());
    return EXIT_SUCCESS;
}
