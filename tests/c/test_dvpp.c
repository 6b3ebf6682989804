// What the Python tests cannot see: queuing, lifetimes, leaks, and the codecs on plain pointers.
#include <pthread.h>
#include <string.h>

#include "base/error.h"
#include "image/codec.h"
#include "tasks.h"

enum { SIDE = 32, NV12_BYTES = SIDE * SIDE * 3 / 2, LEVEL = 77 };

static void *device_copy(const void *bytes, size_t size)
{
    void *memory;
    assert_ok(acldvppMalloc(&memory, size));
    assert_ok(aclrtMemcpy(memory, size, bytes, size, ACL_MEMCPY_HOST_TO_DEVICE));
    return memory;
}

static acldvppPicDesc *nv12_desc(void *data)
{
    acldvppPicDesc *desc = acldvppCreatePicDesc();
    assert_ok(acldvppSetPicDescData(desc, data));
    assert_ok(acldvppSetPicDescSize(desc, NV12_BYTES));
    assert_ok(acldvppSetPicDescWidth(desc, SIDE));
    assert_ok(acldvppSetPicDescHeight(desc, SIDE));
    assert_ok(acldvppSetPicDescWidthStride(desc, SIDE));
    assert_ok(acldvppSetPicDescHeightStride(desc, SIDE));
    return desc;
}

static sa_buffer flat_jpeg(void)
{
    uint8_t pixels[NV12_BYTES];
    memset(pixels, LEVEL, sizeof pixels);
    sa_image image = {
        sa_layout_of(PIXEL_FORMAT_YUV_SEMIPLANAR_420), pixels, SIDE, SIDE, SIDE, SIDE};
    sa_buffer file = {0};
    assert_ok(sa_jpeg_encode(&image, 100, &file));
    return file;
}

// A callback that nobody has served yet holds the stream, so the order is certain.
static void queued_work_needs_none_of_its_arguments(void **state)
{
    (void)state;
    allow_findings();
    aclrtStream stream = new_stream();
    assert_ok(aclrtSubscribeReport((uint64_t)pthread_self(), stream));
    assert_ok(aclrtLaunchCallback(do_nothing, NULL, ACL_CALLBACK_BLOCK, stream));

    sa_buffer file = flat_jpeg();
    uint8_t pixels[NV12_BYTES] = {0};
    void *input = device_copy(file.data, file.size), *middle = device_copy(pixels, NV12_BYTES);
    void *output = device_copy(pixels, NV12_BYTES);
    acldvppPicDesc *decoded = nv12_desc(middle), *cropped = nv12_desc(output);
    acldvppChannelDesc *channel = acldvppCreateChannelDesc();
    acldvppRoiConfig *crop = acldvppCreateRoiConfig(0, 15, 0, 15);
    assert_ok(acldvppCreateChannel(channel));
    assert_ok(acldvppSetPicDescRetCode(cropped, 7));
    assert_ok(acldvppJpegDecodeAsync(channel, input, file.size, decoded, stream));
    assert_ok(acldvppVpcCropAsync(channel, decoded, cropped, crop, stream));
    assert_ok(acldvppDestroyPicDesc(decoded));
    assert_ok(acldvppDestroyRoiConfig(crop));
    assert_ok(acldvppDestroyChannelDesc(channel));
    assert_ok(acldvppSetPicDescWidth(cropped, 2));
    assert_ok(acldvppFree(input));
    assert_ok(acldvppFree(middle));
    assert_int_equal(acldvppGetPicDescRetCode(cropped), 7);

    assert_ok(aclrtProcessReport(-1));
    assert_ok(aclrtSynchronizeStream(stream));
    assert_int_equal(acldvppGetPicDescRetCode(cropped), 0);
    assert_int_equal(acldvppGetPicDescWidth(cropped), 2);
    assert_ok(aclrtMemcpy(pixels, NV12_BYTES, output, NV12_BYTES, ACL_MEMCPY_DEVICE_TO_HOST));
    for (size_t i = 0; i < NV12_BYTES; i++)
        assert_int_equal(pixels[i], LEVEL);

    sa_buffer_free(&file);
    assert_ok(acldvppDestroyPicDesc(cropped));
    assert_ok(acldvppFree(output));
    assert_ok(aclrtUnSubscribeReport((uint64_t)pthread_self(), stream));
    assert_ok(aclrtDestroyStream(stream));
}

// Each of these leaves its library by a jump, after which nothing may leak.
static void check_every_truncation(const sa_decoder *decoder, const sa_buffer *file,
                                   const sa_image *image)
{
    for (size_t size = 0; size < file->size; size++) {
        sa_capture quiet;
        sa_capture_begin(&quiet);
        assert_int_equal(decoder->decode(file->data, size, image), ACL_ERROR_INVALID_PARAM);
        sa_capture_end(&quiet);
    }
}

static void jpeg_cut_anywhere_fails(void **state)
{
    (void)state;
    sa_buffer file = flat_jpeg();
    uint8_t pixels[NV12_BYTES];
    sa_image image = {
        sa_layout_of(PIXEL_FORMAT_YUV_SEMIPLANAR_420), pixels, SIDE, SIDE, SIDE, SIDE};
    check_every_truncation(sa_jpeg_decoder(), &file, &image);
    sa_buffer_free(&file);
}

static void png_round_trip(void **state)
{
    (void)state;
    enum { WIDTH = 5, HEIGHT = 3, STRIDE = 16 };
    uint8_t pixels[HEIGHT][STRIDE], again[HEIGHT][STRIDE];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i / STRIDE][i % STRIDE] = (uint8_t)next_random(&seed);
    sa_image image = {sa_layout_of(PIXEL_FORMAT_RGB_888), *pixels, WIDTH, HEIGHT, STRIDE, HEIGHT};
    sa_buffer file = {0};
    assert_ok(sa_png_encode(&image, &file));
    image.data = *again;
    assert_ok(sa_png_decoder()->decode(file.data, file.size, &image));
    for (size_t y = 0; y < HEIGHT; y++)
        assert_memory_equal(again[y], pixels[y], WIDTH * 3);
    check_every_truncation(sa_png_decoder(), &file, &image);
    sa_buffer_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(queued_work_needs_none_of_its_arguments),
        cmocka_unit_test(jpeg_cut_anywhere_fails),
        cmocka_unit_test(png_round_trip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
