#include "scenario.h"

#include <png.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "aclnnop/aclnn_ops_nn.h"
#include "softacl/softacl.h"
#include "steps.h"

int atc_main(int argc, char **argv);

static char temporary_folder[] = "/tmp/softacl-scenario-XXXXXX";
static uint8_t png_files[256][256]; // One flat picture for each value.
static png_alloc_size_t png_sizes[256];

static void write_file(const char *path, const char *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
}

void enter_temporary_folder(void)
{
    // y = Identity(x), where x is UINT8 [1, 1, 64, 64], as the onnx package writes it.
    static const char model[] =
        "\x08\x08\x3a\x4f\x0a\x10\x0a\x01\x78\x12\x01\x79\x22\x08\x49\x64\x65\x6e\x74\x69\x74\x79"
        "\x12\x01\x67\x5a\x1b\x0a\x01\x78\x12\x16\x0a\x14\x08\x02\x12\x10\x0a\x02\x08\x01\x0a\x02"
        "\x08\x01\x0a\x02\x08\x40\x0a\x02\x08\x40\x62\x1b\x0a\x01\x79\x12\x16\x0a\x14\x08\x02\x12"
        "\x10\x0a\x02\x08\x01\x0a\x02\x08\x01\x0a\x02\x08\x40\x0a\x02\x08\x40\x42\x04\x0a\x00\x10"
        "\x11";
    static const char config[] = "aipp_op { aipp_mode: dynamic max_src_image_size: 65536 }";
    if (!mkdtemp(temporary_folder) || chdir(temporary_folder) != 0)
        abort();
    write_file("model.onnx", model, sizeof model - 1);
    write_file("aipp.cfg", config, sizeof config - 1);
    for (int value = 0; value < 256; value++) {
        uint8_t pixels[PLANE];
        memset(pixels, value, PLANE);
        png_image image = {.version = PNG_IMAGE_VERSION, .width = SIDE, .height = SIDE};
        png_sizes[value] = sizeof png_files[value];
        if (!png_image_write_to_memory(&image, png_files[value], &png_sizes[value], 0, pixels, 0,
                                       NULL))
            abort();
    }
}

void leave_temporary_folder(void)
{
    if (unlink("model.onnx") | unlink("aipp.cfg") | unlink(MODEL_FILE) | rmdir(temporary_folder))
        abort(); // Something left a file behind.
}

int convert_model(void)
{
    char *arguments[] = {"atc",
                         "--model=model.onnx",
                         "--framework=5",
                         "--output=model",
                         "--input_shape=x:1,1,64,64",
                         "--insert_op_conf=aipp.cfg",
                         NULL};
    return atc_main(6, arguments);
}

aclError begin_scenario(scenario *self)
{
    SA_TRY(aclrtCreateContext(&self->context, 0));
    SA_TRY(aclrtCreateStream(&self->streams[0]));
    SA_TRY(aclrtCreateStream(&self->streams[1]));
    SA_TRY(aclrtCreateEvent(&self->event));
    SA_TRY(aclmdlLoadFromFile(MODEL_FILE, &self->model));
    NEED(self->channel = acldvppCreateChannelDesc());
    return acldvppCreateChannel(self->channel);
}

void end_scenario(scenario *self)
{
    if (self->channel) {
        acldvppDestroyChannel(self->channel);
        acldvppDestroyChannelDesc(self->channel);
    }
    if (self->model)
        aclmdlUnload(self->model);
    if (self->event)
        aclrtDestroyEvent(self->event);
    if (self->context)
        aclrtDestroyContext(self->context);
}

#define FREE_EACH(array, release)                              \
    for (size_t i = 0; i < SA_COUNT(array) && (array)[i]; i++) \
    release((array)[i])

static void release_all(resources *owned)
{
    if (owned->graph)
        aclmdlRIDestroy(owned->graph);
    if (owned->mapped)
        aclrtUnmapMem(owned->mapped);
    if (owned->reserved)
        aclrtReleaseMemAddress(owned->reserved);
    if (owned->physical)
        aclrtFreePhysical(owned->physical);
    if (owned->load_config)
        aclmdlDestroyConfigHandle(owned->load_config);
    if (owned->run_config)
        aclmdlDestroyExecConfigHandle(owned->run_config);
    if (owned->model)
        aclmdlUnload(owned->model);
    FREE_EACH(owned->lists, aclDestroyTensorList);
    FREE_EACH(owned->blocks, acldvppFree);
    FREE_EACH(owned->tensors, aclDestroyTensor);
    FREE_EACH(owned->buffers, aclDestroyDataBuffer);
    FREE_EACH(owned->datasets, aclmdlDestroyDataset);
    FREE_EACH(owned->pictures, acldvppDestroyPicDesc);
    FREE_EACH(owned->batches, acldvppDestroyBatchPicDesc);
    FREE_EACH(owned->descriptions, aclmdlDestroyDesc);
    if (owned->area)
        acldvppDestroyRoiConfig(owned->area);
    if (owned->own_stream)
        aclrtDestroyStreamForce(owned->own_stream);
    if (owned->pinned)
        aclrtFreeHost(owned->pinned);
    if (owned->event)
        aclrtDestroyEvent(owned->event);
    if (owned->aipp)
        aclmdlDestroyAIPP(owned->aipp);
    if (owned->encoder)
        acldvppDestroyJpegeConfig(owned->encoder);
}

aclError fill_block(void **block, size_t size, uint8_t value)
{
    SA_TRY(acldvppMalloc(block, size));
    return aclrtMemset(*block, size, value, size);
}

aclError expect_byte(const resources *owned, const void *block, size_t offset, uint8_t expected)
{
    uint8_t byte;
    SA_TRY(aclrtSynchronizeStream(owned->stream));
    SA_TRY(aclrtMemcpy(&byte, 1, (const char *)block + offset, 1, ACL_MEMCPY_DEVICE_TO_HOST));
    return byte == expected ? ACL_SUCCESS : WRONG_RESULT;
}

static aclError copy_across_streams(const scenario *self, resources *owned)
{
    aclrtStream first = self->streams[owned->value % 2 == 0];
    SA_TRY(aclrtMallocHost(&owned->pinned, ROOM));
    SA_TRY(fill_block(&owned->blocks[0], ROOM, 0));
    SA_TRY(aclrtCreateEvent(&owned->event));
    SA_TRY(aclrtMemsetAsync(owned->pinned, ROOM, owned->value, ROOM, first));
    SA_TRY(aclrtRecordEvent(owned->event, first));
    SA_TRY(aclrtRecordEvent(self->event, first));
    SA_TRY(aclrtStreamWaitEvent(owned->stream, self->event));
    SA_TRY(aclrtStreamWaitEvent(owned->stream, owned->event));
    SA_TRY(aclrtMemcpyAsync(owned->blocks[0], ROOM, owned->pinned, ROOM, ACL_MEMCPY_HOST_TO_DEVICE,
                            owned->stream));
    SA_TRY(aclrtSynchronizeEvent(self->event));
    return expect_byte(owned, owned->blocks[0], ROOM - 1, owned->value);
}

static void count_down(void *number)
{
    --*(uint8_t *)number;
}

static aclError call_back_on_loan(const scenario *self, resources *owned)
{
    (void)self;
    uint8_t byte = 0;
    SA_TRY(aclrtCreateStream(&owned->own_stream));
    SA_TRY(aclrtSubscribeReport((uint64_t)pthread_self(), owned->own_stream));
    SA_TRY(softaclLendMemory(&byte, 1));
    aclError status = aclrtMemsetAsync(&byte, 1, owned->value + 1, 1, owned->own_stream);
    softaclReturnMemory(&byte, 1);
    SA_TRY(status);
    SA_TRY(aclrtLaunchCallback(count_down, &byte, ACL_CALLBACK_BLOCK, owned->own_stream));
    SA_TRY(aclrtProcessReport(-1));
    return byte == owned->value ? ACL_SUCCESS : WRONG_RESULT;
}

// Large enough for the thread pool. 0x4040 is 3 in BF16, and 0x3F3F a little under 0.75.
static aclError quantise(const scenario *self, resources *owned)
{
    (void)self;
    enum { TOKENS = 4096, WIDTH = 128, INDEX_AT = WIDTH * 2 };
    static const int64_t shape[] = {1, TOKENS, WIDTH};
    SA_TRY(fill_block(&owned->blocks[0], TOKENS * WIDTH, 0));
    SA_TRY(fill_block(&owned->blocks[1], TOKENS * WIDTH * 2, 0x40));
    SA_TRY(fill_block(&owned->blocks[2], INDEX_AT + 4, 0));
    SA_TRY(aclrtMemset(owned->blocks[2], INDEX_AT, 0x3F, INDEX_AT));
    aclTensor **items = owned->tensors;
    NEED(items[0] = aclCreateTensor(shape, 3, ACL_INT8, NULL, 0, ACL_FORMAT_ND, NULL, 0,
                                    owned->blocks[0]));
    NEED(items[1] = aclCreateTensor(shape, 1, ACL_INT32, NULL, INDEX_AT / 4, ACL_FORMAT_ND, NULL, 0,
                                    owned->blocks[2]));
    NEED(items[2] = aclCreateTensor(shape, 3, ACL_BF16, NULL, 0, ACL_FORMAT_ND, NULL, 0,
                                    owned->blocks[1]));
    NEED(items[3] = aclCreateTensor(shape + 2, 1, ACL_BF16, NULL, 0, ACL_FORMAT_ND, NULL, 0,
                                    owned->blocks[2]));
    uint64_t size;
    aclOpExecutor *executor;
    SA_TRY(aclnnInplaceQuantScatterV2GetWorkspaceSize(items[0], items[1], items[2], items[3], NULL,
                                                      -2, -1, 1, "rint", &size, &executor));
    SA_TRY(aclnnInplaceQuantScatterV2(NULL, 0, executor, owned->stream));
    return expect_byte(owned, owned->blocks[0], TOKENS * WIDTH - 1, 4);
}

static aclError execute_and_compare(uint32_t model, const resources *owned)
{
    aclmdlDataset *const *sets = owned->datasets;
    SA_TRY(owned->value % 4 < 2 ? aclmdlExecuteAsync(model, sets[0], sets[1], owned->stream)
                                : aclmdlExecute(model, sets[0], sets[1]));
    return expect_byte(owned, owned->blocks[2], PLANE - 1, owned->value);
}

static aclError run_model(const scenario *self, resources *owned)
{
    NEED(owned->datasets[0] = aclmdlCreateDataset());
    NEED(owned->datasets[1] = aclmdlCreateDataset());
    for (size_t i = 0; i < 3; i++) { // The picture, the AIPP parameters and the output.
        SA_TRY(fill_block(&owned->blocks[i], ROOM, i == 0 ? owned->value : 0));
        NEED(owned->buffers[i] = aclCreateDataBuffer(owned->blocks[i], ROOM));
        SA_TRY(aclmdlAddDatasetBuffer(owned->datasets[i == 2], owned->buffers[i]));
    }
    NEED(owned->aipp = aclmdlCreateAIPP(1));
    SA_TRY(aclmdlSetAIPPInputFormat(owned->aipp, ACL_YUV420SP_U8));
    SA_TRY(aclmdlSetAIPPSrcImageSize(owned->aipp, 100, 100));
    SA_TRY(aclmdlSetAIPPScfParams(owned->aipp, 1, 100, 100, SIDE, SIDE, 0));
    SA_TRY(aclmdlSetInputAIPP(self->model, owned->datasets[0], 1, owned->aipp));
    // Runs of one model may overlap here, but not on a chip, so checked mode would report them.
    static pthread_mutex_t one_run = PTHREAD_MUTEX_INITIALIZER;
    const bool in_turn = getenv("SOFTACL_CHECK") != NULL;
    if (in_turn)
        pthread_mutex_lock(&one_run);
    aclError status = execute_and_compare(self->model, owned);
    if (in_turn)
        pthread_mutex_unlock(&one_run);
    return status;
}

static aclError describe_model(const scenario *self, resources *owned)
{
    aclmdlDesc **items = owned->descriptions;
    NEED(items[0] = aclmdlCreateDesc());
    NEED(items[1] = aclmdlCreateDesc());
    SA_TRY(aclmdlGetDesc(items[0], self->model));
    SA_TRY(aclmdlGetDescFromFile(items[1], MODEL_FILE));
    for (size_t i = 0; i < 2; i++) {
        aclmdlIODims dims;
        SA_TRY(aclmdlGetOutputDims(items[i], 0, &dims));
        if (dims.dimCount != 4 || dims.dims[3] != SIDE || aclmdlGetNumInputs(items[i]) != 2)
            return WRONG_RESULT;
    }
    return ACL_SUCCESS;
}

static aclError fill_in(acldvppPicDesc *picture, void *block, acldvppPixelFormat format,
                        uint32_t side)
{
    NEED(picture);
    return acldvppSetPicDescData(picture, block) | acldvppSetPicDescSize(picture, ROOM) |
           acldvppSetPicDescFormat(picture, format) | acldvppSetPicDescWidth(picture, side) |
           acldvppSetPicDescHeight(picture, side) | acldvppSetPicDescWidthStride(picture, side) |
           acldvppSetPicDescHeightStride(picture, side);
}

static aclError describe_picture(resources *owned, size_t index, acldvppPixelFormat format,
                                 uint32_t side)
{
    owned->pictures[index] = acldvppCreatePicDesc();
    return fill_in(owned->pictures[index], owned->blocks[index], format, side);
}

// One picture is cropped into two.
static aclError crop_a_batch(const scenario *self, resources *owned)
{
    NEED(owned->batches[0] = acldvppCreateBatchPicDesc(1));
    NEED(owned->batches[1] = acldvppCreateBatchPicDesc(2));
    NEED(owned->area = acldvppCreateRoiConfig(0, 15, 0, 15));
    for (uint32_t i = 0; i < 3; i++) {
        SA_TRY(fill_block(&owned->blocks[i], ROOM, i == 0 ? owned->value : ~owned->value));
        SA_TRY(fill_in(acldvppGetPicDesc(owned->batches[i > 0], i / 2), owned->blocks[i],
                       PIXEL_FORMAT_YUV_SEMIPLANAR_420, SIDE));
    }
    SA_TRY(acldvppVpcBatchCropAsync(
        self->channel, owned->batches[0], (uint32_t[]){2}, 1, owned->batches[1],
        (acldvppRoiConfig *[]){owned->area, owned->area}, owned->stream));
    return expect_byte(owned, owned->blocks[2], PLANE - 1, owned->value);
}

// A flat picture comes through JPEG at the highest quality unchanged.
static aclError encode_decode_and_resize(const scenario *self, resources *owned)
{
    for (size_t i = 0; i < 3; i++)
        SA_TRY(fill_block(&owned->blocks[i], ROOM, i == 0 ? owned->value : 0));
    SA_TRY(describe_picture(owned, 0, PIXEL_FORMAT_YUV_SEMIPLANAR_420, SIDE));
    SA_TRY(describe_picture(owned, 1, PIXEL_FORMAT_YUV_SEMIPLANAR_420, 2 * SIDE));
    NEED(owned->encoder = acldvppCreateJpegeConfig());
    owned->encoded_size = ROOM;
    SA_TRY(acldvppJpegEncodeAsync(self->channel, owned->pictures[0], owned->blocks[2],
                                  &owned->encoded_size, owned->encoder, owned->stream));
    SA_TRY(aclrtSynchronizeStream(owned->stream));
    SA_TRY(acldvppJpegDecodeAsync(self->channel, owned->blocks[2], owned->encoded_size,
                                  owned->pictures[1], owned->stream));
    SA_TRY(aclrtSynchronizeStream(owned->stream));
    SA_TRY(aclrtMemset(owned->blocks[0], ROOM, ~owned->value, ROOM));
    SA_TRY(acldvppSetPicDescWidth(owned->pictures[0], SIDE - 10));
    acldvppResizeConfig *config = acldvppCreateResizeConfig();
    NEED(config);
    aclError status = acldvppVpcResizeAsync(self->channel, owned->pictures[1], owned->pictures[0],
                                            config, owned->stream);
    acldvppDestroyResizeConfig(config);
    SA_TRY(status);
    return expect_byte(owned, owned->blocks[0], 0, owned->value);
}

static aclError decode_png(const scenario *self, resources *owned)
{
    uint32_t size = (uint32_t)png_sizes[owned->value];
    SA_TRY(fill_block(&owned->blocks[0], ROOM, ~owned->value));
    SA_TRY(fill_block(&owned->blocks[1], size, 0));
    SA_TRY(aclrtMemcpy(owned->blocks[1], size, png_files[owned->value], size,
                       ACL_MEMCPY_HOST_TO_DEVICE));
    SA_TRY(describe_picture(owned, 0, PIXEL_FORMAT_RGB_888, 0));
    SA_TRY(acldvppPngDecodeAsync(self->channel, owned->blocks[1], size, owned->pictures[0],
                                 owned->stream));
    return expect_byte(owned, owned->blocks[0], 2, owned->value);
}

aclError run_steps(const scenario *self, size_t step, uint8_t value)
{
    // The slowest comes last, where test_faults repeats it least.
    static scenario_step *const steps[STEP_COUNT] = {copy_across_streams,
                                                     call_back_on_loan,
                                                     describe_model,
                                                     run_model,
                                                     crop_a_batch,
                                                     encode_decode_and_resize,
                                                     decode_png,
                                                     replay_on_mapped_memory,
                                                     attend,
                                                     multiply,
                                                     load_with_config,
                                                     quantise};
    resources owned = {.stream = self->streams[value % 2], .value = value};
    aclError status = steps[step](self, &owned);
    aclrtSynchronizeStream(self->streams[0]);
    aclrtSynchronizeStream(self->streams[1]);
    release_all(&owned);
    return status;
}
