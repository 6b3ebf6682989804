// Fills a cache with aclnnInplaceQuantScatterV2 in each 8-bit format, first a whole prompt
// (prefill) and then one token at a time (decode). aclnnIncreFlashAttentionV4 then attends straight
// from the codes. Prints the times, and the error against attention over the FLOAT16 numbers.
#include <math.h>

#include "aclnnop/aclnn_incre_flash_attention_v4.h"
#include "aclnnop/aclnn_quant_scatter_v2.h"
#include "example.h"
#include "softacl/softacl.h"

enum { BATCH = 4, HEADS = 8, TOKENS = 1024, CHANNELS = 128, PROMPT = 768 };
enum { ELEMENTS = BATCH * HEADS * TOKENS * CHANNELS, OUTPUTS = BATCH * HEADS * CHANNELS };
enum { TOKEN_AXIS = 2, CHANNEL_AXIS = -1, OVERWRITE = 1 };

typedef struct format {
    const char *name;
    aclDataType type;
    float top; // What each channel's largest key is scaled to.
    const char *round_mode;
    double most_error; // Half a step, relative to the keys. A correct result stays well below it.
} format;

static const format formats[] = {
    {"INT8", ACL_INT8, 127, "rint", 3.0 / 254},
    {"FP8 E4M3", ACL_FLOAT8_E4M3FN, 448, "rint", 1.0 / 16},
    {"FP8 E5M2", ACL_FLOAT8_E5M2, 57344, "rint", 1.0 / 8},
    {"HiFloat8", ACL_HIFLOAT8, 15, "round", 1.0 / 16},
};

// As in real models, some channels are far larger than others, so each has a scale of its own.
static float largest_in(size_t channel)
{
    return (float)(1 + channel * channel % 29);
}

// A bell curve: the mean of three uniform numbers has a third of the largest as its deviation.
static aclFloat16 *make_keys(void)
{
    aclFloat16 *keys = host_memory(ELEMENTS * sizeof *keys);
    uint64_t state = 1;
    for (size_t i = 0; i < ELEMENTS; i++) {
        state = state * 6364136223846793005U + 1;
        int sum = (int16_t)(state >> 48) + (int16_t)(state >> 32) + (int16_t)(state >> 16);
        keys[i] = aclFloatToFloat16((float)sum / (3 * 32768) * largest_in(i % CHANNELS));
    }
    return keys;
}

// A view of `count` tokens from `first` on, in an array of [BATCH, HEADS, TOKENS, CHANNELS].
static aclTensor *tokens_of(void *data, aclDataType type, int64_t first, int64_t count)
{
    const int64_t shape[] = {BATCH, HEADS, count, CHANNELS},
                  all[] = {BATCH, HEADS, TOKENS, CHANNELS};
    const int64_t strides[] = {HEADS * TOKENS * CHANNELS, TOKENS * CHANNELS, CHANNELS, 1};
    return aclCreateTensor(shape, 4, type, strides, first * CHANNELS, ACL_FORMAT_ND, all, 4, data);
}

static aclTensor *vector_of(void *data, aclDataType type, int64_t length)
{
    const int64_t stride = 1;
    return aclCreateTensor(&length, 1, type, &stride, 0, ACL_FORMAT_ND, &length, 1, data);
}

// Device memory, and the stream that works on it.
typedef struct layer {
    aclrtStream stream;
    void *keys, *cache, *scales, *positions, *query, *output; // The keys serve as values too.
} layer;

// Quantises `count` tokens of each sequence, and stores them in the cache from `first` on.
static void append(const layer *self, const format *to, int32_t first, int32_t count)
{
    int32_t starts[BATCH];
    for (size_t i = 0; i < BATCH; i++)
        starts[i] = first;
    CHECK(aclrtMemcpy(self->positions, sizeof starts, starts, sizeof starts,
                      ACL_MEMCPY_HOST_TO_DEVICE));
    aclTensor *cache = tokens_of(self->cache, to->type, 0, TOKENS);
    aclTensor *updates = tokens_of(self->keys, ACL_FLOAT16, first, count);
    aclTensor *indices = vector_of(self->positions, ACL_INT32, BATCH);
    aclTensor *scales = vector_of(self->scales, ACL_FLOAT, CHANNELS);

    uint64_t workspace_size;
    aclOpExecutor *executor;
    CHECK(aclnnInplaceQuantScatterV2GetWorkspaceSize(cache, indices, updates, scales, NULL,
                                                     TOKEN_AXIS, CHANNEL_AXIS, OVERWRITE,
                                                     to->round_mode, &workspace_size, &executor));
    void *workspace = workspace_size ? device_memory(workspace_size) : NULL;
    CHECK(aclnnInplaceQuantScatterV2(workspace, workspace_size, executor, self->stream));
    CHECK(aclrtSynchronizeStream(self->stream));

    if (workspace)
        CHECK(aclrtFree(workspace));
    CHECK(aclDestroyTensor(cache));
    CHECK(aclDestroyTensor(updates));
    CHECK(aclDestroyTensor(indices));
    CHECK(aclDestroyTensor(scales));
}

// One query for each head, over a cache of this type. The caller frees the result.
static aclFloat16 *attend(const layer *self, void *cache, aclDataType type)
{
    const int64_t shape[] = {BATCH, HEADS, 1, CHANNELS}, all_scales[] = {2, HEADS, CHANNELS};
    aclTensor *query =
        aclCreateTensor(shape, 4, ACL_FLOAT16, NULL, 0, ACL_FORMAT_ND, shape, 4, self->query);
    aclTensor *output =
        aclCreateTensor(shape, 4, ACL_FLOAT16, NULL, 0, ACL_FORMAT_ND, shape, 4, self->output);
    // Strides of 0 give the scatter's scales to every head of the keys and of the values.
    aclTensor *scales = type == ACL_FLOAT16
                            ? NULL
                            : aclCreateTensor(all_scales, 3, ACL_FLOAT, (int64_t[]){0, 0, 1}, 0,
                                              ACL_FORMAT_ND, &all_scales[2], 1, self->scales);
    aclTensorList *list =
        aclCreateTensorList((const aclTensor *[]){tokens_of(cache, type, 0, TOKENS)}, 1);

    uint64_t workspace_size;
    aclOpExecutor *executor;
    CHECK(aclnnIncreFlashAttentionV4GetWorkspaceSize(
        query, list, list, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, scales, NULL, NULL, NULL,
        HEADS, 1 / sqrt(CHANNELS), "BNSD", HEADS, 0, 0, output, &workspace_size, &executor));
    void *workspace = workspace_size ? device_memory(workspace_size) : NULL;
    CHECK(aclnnIncreFlashAttentionV4(workspace, workspace_size, executor, self->stream));
    CHECK(aclrtSynchronizeStream(self->stream));

    if (workspace)
        CHECK(aclrtFree(workspace));
    CHECK(aclDestroyTensor(query));
    CHECK(aclDestroyTensor(output));
    CHECK(aclDestroyTensor(scales));
    CHECK(aclDestroyTensorList(list));
    return copy_to_host(self->output, OUTPUTS * sizeof(aclFloat16));
}

// The root mean square of the error, over that of the exact values.
static double error_of(const aclFloat16 *values, const aclFloat16 *exact)
{
    double noise = 0, signal = 0;
    for (size_t i = 0; i < OUTPUTS; i++) {
        noise += pow(aclFloat16ToFloat(values[i]) - aclFloat16ToFloat(exact[i]), 2);
        signal += pow(aclFloat16ToFloat(exact[i]), 2);
    }
    return sqrt(noise / signal);
}

static void try_format(const layer *self, const format *to, const aclFloat16 *exact)
{
    float scales[CHANNELS];
    for (size_t c = 0; c < CHANNELS; c++)
        scales[c] = largest_in(c) / to->top;
    CHECK(
        aclrtMemcpy(self->scales, sizeof scales, scales, sizeof scales, ACL_MEMCPY_HOST_TO_DEVICE));
    CHECK(aclrtMemset(self->cache, ELEMENTS, 0, ELEMENTS));

    double start = milliseconds();
    append(self, to, 0, PROMPT);
    double prefilled = milliseconds();
    for (int32_t token = PROMPT; token < TOKENS; token++)
        append(self, to, token, 1);
    double filled = milliseconds();
    aclFloat16 *output = attend(self, self->cache, to->type);

    double attention = milliseconds() - filled, error = error_of(output, exact);
    printf("  %-8s %8.2f ms %11.1f us %8.2f ms %7.2f%%\n", to->name, prefilled - start,
           (filled - prefilled) / (TOKENS - PROMPT) * 1e3, attention, error * 100);
    REQUIRE(error < to->most_error);
    CHECK(aclrtFreeHost(output));
}

int main(void)
{
    CHECK(aclInit(NULL));
    CHECK(aclrtSetDevice(0));
    aclFloat16 *keys = make_keys();
    aclFloat16 query[OUTPUTS]; // Scores then spread by about 1.
    for (size_t i = 0; i < OUTPUTS; i++)
        query[i] = aclFloatToFloat16((i * i % 7 < 3 ? 3.0F : -3.0F) / largest_in(i % CHANNELS));
    layer self = {.query = copy_to_device(query, sizeof query),
                  .output = device_memory(sizeof query),
                  .keys = copy_to_device(keys, ELEMENTS * sizeof *keys),
                  .cache = device_memory(ELEMENTS),
                  .scales = device_memory(CHANNELS * sizeof(float)),
                  .positions = device_memory(BATCH * sizeof(int32_t))};
    CHECK(aclrtCreateStream(&self.stream));

    printf("  A cache of [%d, %d, %d, %d]: %d tokens at once, then %d one by one (%s)\n", BATCH,
           HEADS, TOKENS, CHANNELS, PROMPT, TOKENS - PROMPT, softaclGetIsa());
    printf("  %-8s %11s %14s %11s %8s\n", "format", "prefill", "decode step", "attention", "error");
    aclFloat16 *exact = attend(&self, self.keys, ACL_FLOAT16);
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        try_format(&self, &formats[i], exact);

    CHECK(aclrtDestroyStream(self.stream));
    CHECK(aclrtFree(self.keys));
    CHECK(aclrtFree(self.cache));
    CHECK(aclrtFree(self.scales));
    CHECK(aclrtFree(self.positions));
    CHECK(aclrtFree(self.query));
    CHECK(aclrtFree(self.output));
    CHECK(aclrtFreeHost(exact));
    CHECK(aclrtFreeHost(keys));
    CHECK(aclrtResetDevice(0));
    CHECK(aclFinalize());
    return EXIT_SUCCESS;
}
