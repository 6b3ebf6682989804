#include <stdio.h>

#include "acl/ops/acl_dvpp.h"
#include "mistakes.h"

#define NV12 PIXEL_FORMAT_YUV_SEMIPLANAR_420
#define NV21 PIXEL_FORMAT_YVU_SEMIPLANAR_420

typedef struct picture {
    acldvppPixelFormat format;
    uint32_t width, height, width_stride, height_stride;
    uint32_t size;
    void *data;
} picture;

static picture new_picture(acldvppPixelFormat format, uint32_t width, uint32_t height)
{
    picture result = {format, width, height, (width + 15) & ~15U, height, 0, NULL};
    result.size = result.width_stride * height * 3 / 2;
    result.data = dvpp_block(result.size);
    return result;
}

static acldvppPicDesc *describe(picture source)
{
    acldvppPicDesc *desc = acldvppCreatePicDesc();
    acldvppSetPicDescData(desc, source.data);
    acldvppSetPicDescSize(desc, source.size);
    acldvppSetPicDescFormat(desc, source.format);
    acldvppSetPicDescWidth(desc, source.width);
    acldvppSetPicDescHeight(desc, source.height);
    acldvppSetPicDescWidthStride(desc, source.width_stride);
    acldvppSetPicDescHeightStride(desc, source.height_stride);
    return desc;
}

static acldvppChannelDesc *channel(void)
{
    if (!dvpp_channel)
        TRY(acldvppCreateChannel(dvpp_channel = acldvppCreateChannelDesc()));
    return dvpp_channel;
}

// Queues the decoding of a 1024x683 file.
static acldvppPicDesc *start_decoding(const char *path, acldvppPixelFormat format, picture *out)
{
    static char file[1 << 20];
    FILE *stream_in = fopen(path, "rb");
    uint32_t size = (uint32_t)fread(file, 1, sizeof file, stream_in);
    fclose(stream_in);
    void *bitstream = dvpp_block(size);
    TRY(aclrtMemcpy(bitstream, size, file, size, ACL_MEMCPY_HOST_TO_DEVICE));
    *out = new_picture(format, 1024, 688);
    out->height = 684;
    acldvppPicDesc *desc = describe(*out);
    TRY(acldvppJpegDecodeAsync(channel(), bitstream, size, desc, stream));
    return desc;
}

static picture decode(const char *path, acldvppPixelFormat format)
{
    picture decoded;
    acldvppPicDesc *desc = start_decoding(path, format, &decoded);
    TRY(aclrtSynchronizeStream(stream));
    TRY(acldvppDestroyPicDesc(desc));
    return decoded;
}

static void resize(picture from, picture to)
{
    acldvppPicDesc *in = describe(from), *out = describe(to);
    acldvppResizeConfig *config = acldvppCreateResizeConfig();
    TRY(acldvppVpcResizeAsync(channel(), in, out, config, stream));
    TRY(aclrtSynchronizeStream(stream));
    TRY(acldvppDestroyPicDesc(in) | acldvppDestroyPicDesc(out) |
        acldvppDestroyResizeConfig(config));
}

// Unloading is all the waiting that a queued run needs.
static void run_model(const char *path, void *input, size_t size)
{
    uint32_t model;
    TRY(aclmdlLoadFromFile(path, &model));
    aclmdlDataset *inputs = aclmdlCreateDataset(), *outputs = aclmdlCreateDataset();
    float *output = device_block(64), first;
    TRY(aclmdlAddDatasetBuffer(inputs, aclCreateDataBuffer(input, size)));
    TRY(aclmdlAddDatasetBuffer(outputs, aclCreateDataBuffer(output, 64)));
    TRY(aclmdlExecuteAsync(model, inputs, outputs, stream));
    TRY(aclmdlUnload(model));
    TRY(aclrtMemcpy(&first, sizeof first, output, sizeof first, ACL_MEMCPY_DEVICE_TO_HOST));
    TRY(aclDestroyDataBuffer(aclmdlGetDatasetBuffer(inputs, 0)) |
        aclDestroyDataBuffer(aclmdlGetDatasetBuffer(outputs, 0)));
    TRY(aclmdlDestroyDataset(inputs) | aclmdlDestroyDataset(outputs));
}

static void frame_without_aipp(bool wrong)
{
    static const char frame[175104];
    run_model(wrong ? "plain300.om" : "aipp384x304.om", device_copy(frame, sizeof frame),
              sizeof frame);
}

static void stride_as_width(bool wrong)
{
    picture small = new_picture(NV12, 200, 200);
    resize(decode("baseline.jpg", NV12), small);
    run_model(wrong ? "aipp200.om" : "aipp208cropped.om", small.data, small.size);
}

// The picture's format goes with it through a copy.
static void nv21_as_nv12(bool wrong)
{
    picture decoded = decode("baseline.jpg", NV21);
    void *copy = device_block(decoded.size);
    TRY(aclrtMemcpy(copy, decoded.size, decoded.data, decoded.size, ACL_MEMCPY_DEVICE_TO_DEVICE));
    run_model(wrong ? "aipp1024.om" : "aipp1024swapped.om", copy, decoded.size);
}

static void padding_as_picture(bool wrong)
{
    picture decoded = decode("baseline.jpg", NV12);
    if (wrong)
        decoded.height = 688;
    resize(decoded, new_picture(NV12, 224, 224));
}

static void vpc_given_other_layout(bool wrong)
{
    picture decoded = decode("baseline.jpg", NV12);
    if (wrong)
        decoded.height_stride = 684;
    resize(decoded, new_picture(NV12, 224, 224));
}

static void vpc_given_other_format(bool wrong)
{
    picture decoded = decode("baseline.jpg", NV21);
    if (wrong)
        decoded.format = NV12;
    resize(decoded, new_picture(NV12, 224, 224));
}

static void rgb_as_nv12(bool wrong)
{
    picture rgb = {PIXEL_FORMAT_RGB_888, 200, 200, 624, 200, 624 * 200, dvpp_block(624 * 200)};
    picture small = wrong ? rgb : new_picture(NV12, 200, 200);
    resize(decode("baseline.jpg", NV12), small);
    run_model("aipp208cropped.om", small.data, small.size);
}

static void progressive_jpeg(bool wrong)
{
    decode(wrong ? "progressive.jpg" : "baseline.jpg", NV12);
}

static void plain_memory_for_dvpp(bool wrong)
{
    picture small = new_picture(NV12, 224, 224);
    if (wrong)
        small.data = device_block(small.size);
    resize(decode("baseline.jpg", NV12), small);
}

static void sized_as_420(bool wrong)
{
    picture frame = new_picture(PIXEL_FORMAT_YUV_SEMIPLANAR_422, 1920, 1080);
    if (!wrong) {
        frame.size = 1920 * 1080 * 2;
        frame.data = dvpp_block(frame.size);
    }
    TRY(aclrtMemset(frame.data, frame.size, 128, frame.size));
    resize(frame, new_picture(NV12, 224, 224));
}

static void description_read_early(bool wrong)
{
    picture decoded;
    acldvppPicDesc *desc = start_decoding("baseline.jpg", NV12, &decoded);
    if (!wrong)
        TRY(aclrtSynchronizeStream(stream));
    acldvppGetPicDescHeight(desc);
    TRY(aclrtSynchronizeStream(stream));
    TRY(acldvppDestroyPicDesc(desc));
}

static void output_too_small_for_chip(bool wrong)
{
    resize(decode("baseline.jpg", NV12), new_picture(NV12, 32, wrong ? 4 : 32));
}

static void unwritten_model_input(bool wrong)
{
    enum { SIZE = 3 * 300 * 300 * sizeof(float) };
    void *input = device_block(SIZE);
    TRY(aclrtMemset(input, SIZE, 0, wrong ? 0 : SIZE));
    run_model("plain300.om", input, SIZE);
}

static void partly_written_model_input(bool wrong)
{
    enum { SIZE = 3 * 300 * 300 * sizeof(float) };
    void *input = device_block(2 * SIZE);
    TRY(aclrtMemset(input, SIZE, 0, wrong ? SIZE / 2 : SIZE));
    run_model("plain300.om", input, 2 * SIZE);
}

static void host_memory_as_model_input(bool wrong)
{
    static float input[3 * 300 * 300];
    run_model("plain300.om", wrong ? input : device_copy(input, sizeof input), sizeof input);
}

const mistake picture_mistakes[] = {
    {"frame_without_aipp", frame_without_aipp},
    {"stride_as_width", stride_as_width},
    {"nv21_as_nv12", nv21_as_nv12},
    {"padding_as_picture", padding_as_picture},
    {"vpc_given_other_layout", vpc_given_other_layout},
    {"vpc_given_other_format", vpc_given_other_format},
    {"rgb_as_nv12", rgb_as_nv12},
    {"progressive_jpeg", progressive_jpeg},
    {"plain_memory_for_dvpp", plain_memory_for_dvpp},
    {"sized_as_420", sized_as_420},
    {"description_read_early", description_read_early},
    {"output_too_small_for_chip", output_too_small_for_chip},
    {"unwritten_model_input", unwritten_model_input},
    {"partly_written_model_input", partly_written_model_input},
    {"host_memory_as_model_input", host_memory_as_model_input},
    {NULL, NULL},
};
