// Classifies an NV12 frame. Dynamic AIPP crops it, resizes it, turns it into RGB and normalises it,
// with settings that this program chooses at run time through aclmdlSetInputAIPP.
#include <string.h>

#include "example.h"
#include "softacl/softacl.h"

enum { MODEL_SIDE = 224, BEST = 5 };

static void *load_frame(const char *path, size_t size)
{
    FILE *file = open_file(path, "rb");
    void *host = host_memory(size);
    REQUIRE(fread(host, 1, size, file) == size);
    fclose(file);
    void *frame = copy_to_device(host, size);
    CHECK(aclrtFreeHost(host));
    return frame;
}

// What ImageNet models were trained on: the middle of the picture, as normalised RGB.
static aclmdlAIPP *imagenet_settings(int32_t width, int32_t height)
{
    int32_t side = (width < height ? width : height) * 7 / 8;
    int32_t left = (width - side) / 4 * 2, top = (height - side) / 4 * 2; // Even, for NV12.
    aclmdlAIPP *aipp = aclmdlCreateAIPP(1);
    CHECK(aclmdlSetAIPPInputFormat(aipp, ACL_YUV420SP_U8));
    CHECK(aclmdlSetAIPPSrcImageSize(aipp, width, height));
    CHECK(aclmdlSetAIPPCropParams(aipp, 1, left, top, side, side, 0));
    CHECK(aclmdlSetAIPPScfParams(aipp, 1, side, side, MODEL_SIDE, MODEL_SIDE, 0));
    // Full-range BT.601, times 256; then the output's biases and the input's.
    CHECK(aclmdlSetAIPPCscParams(aipp, 1, 256, 0, 359, 256, -88, -183, 256, 454, 0, 0, 0, 0, 0, 128,
                                 128));
    CHECK(aclmdlSetAIPPDtcPixelMin(aipp, 123.675F, 116.28F, 103.53F, 0, 0));
    CHECK(aclmdlSetAIPPPixelVarReci(aipp, 1 / 58.395F, 1 / 57.12F, 1 / 57.375F, 1, 0));
    return aipp;
}

// The dataset takes the memory over.
static void add_buffer(aclmdlDataset *dataset, void *memory, size_t size)
{
    CHECK(aclmdlAddDatasetBuffer(dataset, aclCreateDataBuffer(memory, size)));
}

static void destroy_dataset(aclmdlDataset *dataset)
{
    for (size_t i = 0; i < aclmdlGetDatasetNumBuffers(dataset); i++) {
        aclDataBuffer *buffer = aclmdlGetDatasetBuffer(dataset, i);
        CHECK(aclrtFree(aclGetDataBufferAddr(buffer)));
        CHECK(aclDestroyDataBuffer(buffer));
    }
    CHECK(aclmdlDestroyDataset(dataset));
}

// A model with dynamic AIPP has a second input, which holds the settings.
static aclmdlDataset *make_inputs(uint32_t model, aclmdlDesc *desc, const char *path, int32_t width,
                                  int32_t height)
{
    aclmdlAIPP *aipp = imagenet_settings(width, height);
    size_t index, frame_size = (size_t)width * height * 3 / 2;
    CHECK(aclmdlGetInputIndexByName(desc, ACL_DYNAMIC_AIPP_NAME, &index));
    size_t settings_size = aclmdlGetInputSizeByIndex(desc, index);
    aclmdlDataset *inputs = aclmdlCreateDataset();
    add_buffer(inputs, load_frame(path, frame_size), frame_size);
    add_buffer(inputs, device_memory(settings_size), settings_size);
    CHECK(aclmdlSetInputAIPP(model, inputs, index, aipp));
    CHECK(aclmdlDestroyAIPP(aipp));
    return inputs;
}

// `path` has one label on each line. The scores that are printed are used up.
static void print_best(float *scores, size_t count, const char *path)
{
    FILE *labels = open_file(path, "rb");
    for (size_t rank = 0; rank < BEST && rank < count; rank++) {
        size_t best = 0;
        for (size_t i = 1; i < count; i++)
            best = scores[i] > scores[best] ? i : best;
        char label[256];
        rewind(labels);
        for (size_t line = 0; line <= best; line++)
            REQUIRE(fgets(label, sizeof label, labels) != NULL);
        printf("  %6.2f%%  %.*s\n", 100 * scores[best], (int)strcspn(label, "\r\n"), label);
        scores[best] = -1;
    }
    fclose(labels);
}

int main(int argc, char **argv)
{
    if (argc != 6) {
        fprintf(stderr, "usage: %s MODEL.om LABELS.txt FRAME.nv12 WIDTH HEIGHT\n", argv[0]);
        return EXIT_FAILURE;
    }
    int32_t width = (int32_t)strtol(argv[4], NULL, 10), height = (int32_t)strtol(argv[5], NULL, 10);
    CHECK(aclInit(NULL));
    CHECK(aclrtSetDevice(0));
    uint32_t model;
    CHECK(aclmdlLoadFromFile(argv[1], &model));
    aclmdlDesc *desc = aclmdlCreateDesc();
    CHECK(aclmdlGetDesc(desc, model));

    aclmdlDataset *inputs = make_inputs(model, desc, argv[3], width, height);
    aclmdlDataset *outputs = aclmdlCreateDataset();
    size_t size = aclmdlGetOutputSizeByIndex(desc, 0);
    void *result = device_memory(size);
    add_buffer(outputs, result, size);
    double start = milliseconds();
    CHECK(aclmdlExecute(model, inputs, outputs));
    printf("  A %dx%d NV12 frame, classified in %.1f ms (%s)\n", width, height,
           milliseconds() - start, softaclGetIsa());
    float *scores = copy_to_host(result, size);
    print_best(scores, size / sizeof *scores, argv[2]);

    CHECK(aclrtFreeHost(scores));
    destroy_dataset(inputs);
    destroy_dataset(outputs);
    CHECK(aclmdlDestroyDesc(desc));
    CHECK(aclmdlUnload(model));
    CHECK(aclrtResetDevice(0));
    CHECK(aclFinalize());
    return EXIT_SUCCESS;
}
