// Classifies an NV12 frame. Dynamic AIPP crops its middle, turns it into RGB and normalises it,
// with settings that this program chooses at run time through aclmdlSetInputAIPP.
#include "classifier.h"
#include "softacl/softacl.h"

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

static aclmdlAIPP *choose_settings(int32_t width, int32_t height)
{
    aclmdlAIPP *aipp = imagenet_settings(width, height);
    int32_t left = (width - MODEL_SIDE) / 4 * 2,
            top = (height - MODEL_SIDE) / 4 * 2; // Even, for NV12.
    CHECK(aclmdlSetAIPPCropParams(aipp, 1, left, top, MODEL_SIDE, MODEL_SIDE, 0));
    // Full-range BT.601, times 256; then the output's biases and the input's.
    CHECK(aclmdlSetAIPPCscParams(aipp, 1, 256, 0, 359, 256, -88, -183, 256, 454, 0, 0, 0, 0, 0, 128,
                                 128));
    return aipp;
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
    classifier model = load_classifier(argv[1], argv[2]);
    aclmdlAIPP *aipp = choose_settings(width, height);
    size_t size = (size_t)width * height * 3 / 2;
    void *frame = load_frame(argv[3], size);

    double start = milliseconds();
    classify(&model, frame, size, aipp);
    printf("  A %dx%d NV12 frame, classified in %.1f ms (%s)\n", width, height,
           milliseconds() - start, softaclGetIsa());
    print_best(&model, 5);

    CHECK(aclrtFree(frame));
    CHECK(aclmdlDestroyAIPP(aipp));
    unload_classifier(&model);
    CHECK(aclrtResetDevice(0));
    CHECK(aclFinalize());
    return EXIT_SUCCESS;
}
