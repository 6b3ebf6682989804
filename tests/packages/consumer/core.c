// Runs both core interfaces and prints their results. The argument is a .om file that has dynamic
// AIPP in front of an identity of 1x1x1x2.
#include <stdio.h>
#include <stdlib.h>

#include <acl/acl.h>
#include <aclnnop/aclnn_quant_scatter_v2.h>
#include <softacl/softacl.h>

static void require(int status)
{
    if (status != ACL_SUCCESS)
        exit(EXIT_FAILURE); // The library has logged the reason.
}

static void *on_device(const void *bytes, size_t size)
{
    void *memory = NULL;
    require(aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
    require(aclrtMemcpy(memory, size, bytes, size, ACL_MEMCPY_HOST_TO_DEVICE));
    return memory;
}

static aclTensor *tensor(void *memory, aclDataType type, const int64_t *dims, uint64_t rank)
{
    return aclCreateTensor(dims, rank, type, NULL, 0, ACL_FORMAT_ND, dims, rank, memory);
}

static void quant_scatter(void)
{
    int8_t cache[4] = {9, 9, 9, 9};
    const int64_t start = 1;
    const aclFloat16 updates[] = {aclFloatToFloat16(1), aclFloatToFloat16(1000)};
    const float scales[] = {0.5f, 2};
    void *device_cache = on_device(cache, sizeof cache);
    uint64_t size = 0;
    aclOpExecutor *executor = NULL;
    require(aclnnInplaceQuantScatterV2GetWorkspaceSize(
        tensor(device_cache, ACL_INT8, (int64_t[]){1, 2, 2}, 3),
        tensor(on_device(&start, sizeof start), ACL_INT64, (int64_t[]){1}, 1),
        tensor(on_device(updates, sizeof updates), ACL_FLOAT16, (int64_t[]){1, 1, 2}, 3),
        tensor(on_device(scales, sizeof scales), ACL_FLOAT, (int64_t[]){2}, 1), NULL, -2, -1, 1,
        "rint", &size, &executor));
    require(aclnnInplaceQuantScatterV2(NULL, size, executor, NULL));
    require(aclrtSynchronizeStream(NULL));
    require(
        aclrtMemcpy(cache, sizeof cache, device_cache, sizeof cache, ACL_MEMCPY_DEVICE_TO_HOST));
    printf("%d %d %d %d\n", cache[0], cache[1], cache[2], cache[3]);
}

static void *add_buffer(aclmdlDataset *dataset, const void *bytes, size_t size)
{
    void *memory = on_device(bytes, size);
    require(aclmdlAddDatasetBuffer(dataset, aclCreateDataBuffer(memory, size)));
    return memory;
}

static void dynamic_aipp(const char *path)
{
    const uint8_t pixels[] = {10, 200}, block[160] = {0};
    float result[2] = {0};
    uint32_t model = 0;
    require(aclmdlLoadFromFile(path, &model));
    aclmdlDataset *inputs = aclmdlCreateDataset(), *outputs = aclmdlCreateDataset();
    add_buffer(inputs, pixels, sizeof pixels);
    add_buffer(inputs, block, sizeof block);
    void *output = add_buffer(outputs, result, sizeof result);
    aclmdlAIPP *aipp = aclmdlCreateAIPP(1);
    require(aclmdlSetAIPPInputFormat(aipp, ACL_YUV400_U8));
    require(aclmdlSetAIPPSrcImageSize(aipp, 2, 1));
    require(aclmdlSetAIPPDtcPixelMean(aipp, 100, 0, 0, 0, 0));
    require(aclmdlSetInputAIPP(model, inputs, 1, aipp));
    require(aclmdlExecute(model, inputs, outputs));
    require(aclrtMemcpy(result, sizeof result, output, sizeof result, ACL_MEMCPY_DEVICE_TO_HOST));
    printf("%.0f %.0f\n", result[0], result[1]);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;
    require(aclInit(NULL));
    require(aclrtSetDevice(0));
    puts(softaclGetVersion());
    quant_scatter();
    dynamic_aipp(argv[1]);
    return aclFinalize();
}
