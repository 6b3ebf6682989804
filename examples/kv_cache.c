// Fills an attention layer's key cache with aclnnInplaceQuantScatterV2, in each 8-bit format: first
// a whole prompt (prefill), then one token at a time (decode). Prints the times and the error.
#include <math.h>

#include "aclnnop/aclnn_quant_scatter_v2.h"
#include "example.h"
#include "softacl/softacl.h"

enum { BATCH = 4, HEADS = 8, TOKENS = 1024, CHANNELS = 128, PROMPT = 768 };
enum { ELEMENTS = BATCH * HEADS * TOKENS * CHANNELS };
enum { TOKEN_AXIS = 2, CHANNEL_AXIS = -1, OVERWRITE = 1 };

static float from_int8(int code)
{
    return (float)(code < 128 ? code : code - 256);
}

static float from_float8(int code, int mantissa_bits, int bias)
{
    int exponent = (code & 127) >> mantissa_bits, mantissa = code % (1 << mantissa_bits);
    int significand = exponent ? mantissa + (1 << mantissa_bits) : 2 * mantissa;
    return ldexpf((float)(code & 128 ? -significand : significand),
                  exponent - bias - mantissa_bits);
}

static float from_e4m3(int code)
{
    return from_float8(code, 3, 7);
}

static float from_e5m2(int code)
{
    return from_float8(code, 2, 15);
}

// HiFloat8 tapers: the further the exponent is from 0, the fewer bits the mantissa keeps.
static float from_hifloat8(int code)
{
    int bits = code & 127;
    float sign = code & 128 ? -1.0F : 1.0F;
    if (bits < 8)
        return bits ? ldexpf(sign, bits - 23) : 0;
    static const int widths[] = {0, 1, 2, 2, 3, 3, 4, 4};
    int exponent_bits = widths[bits / 16];
    int mantissa_bits = exponent_bits > 2 ? 5 - exponent_bits : 3, exponent = 0;
    if (exponent_bits > 0) {
        int field = bits >> mantissa_bits, lead = 1 << (exponent_bits - 1);
        exponent = (lead + field % lead) * (field & lead ? -1 : 1);
    }
    int significand = (1 << mantissa_bits) + bits % (1 << mantissa_bits);
    return ldexpf(sign * (float)significand, exponent - mantissa_bits);
}

typedef struct format {
    const char *name;
    aclDataType type;
    float top; // What each channel's largest key is scaled to.
    const char *round_mode;
    float (*decode)(int code);
    double most_error; // Half a step, relative to the keys: a correct result stays below it.
} format;

static const format formats[] = {
    {"INT8", ACL_INT8, 127, "rint", from_int8, 3.0 / 254},
    {"FP8 E4M3", ACL_FLOAT8_E4M3FN, 448, "rint", from_e4m3, 1.0 / 16},
    {"FP8 E5M2", ACL_FLOAT8_E5M2, 57344, "rint", from_e5m2, 1.0 / 8},
    {"HiFloat8", ACL_HIFLOAT8, 15, "round", from_hifloat8, 1.0 / 16},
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
    void *keys, *cache, *scales, *positions;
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

// The root mean square of the error, over that of the keys.
static double error_of(const layer *self, const format *from, const aclFloat16 *keys,
                       const float *scales)
{
    float values[256];
    for (int code = 0; code < 256; code++)
        values[code] = from->decode(code);
    uint8_t *cache = copy_to_host(self->cache, ELEMENTS);
    double noise = 0, signal = 0;
    for (size_t i = 0; i < ELEMENTS; i++) {
        double key = aclFloat16ToFloat(keys[i]);
        double error = values[cache[i]] * scales[i % CHANNELS] - key;
        noise += error * error;
        signal += key * key;
    }
    CHECK(aclrtFreeHost(cache));
    return sqrt(noise / signal);
}

static void fill_cache(const layer *self, const format *to, const aclFloat16 *keys)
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
    double step = (milliseconds() - prefilled) / (TOKENS - PROMPT);

    double error = error_of(self, to, keys, scales);
    printf("  %-8s %8.2f ms %11.1f us %7.2f%%\n", to->name, prefilled - start, step * 1e3,
           error * 100);
    REQUIRE(error < to->most_error);
}

int main(void)
{
    CHECK(aclInit(NULL));
    CHECK(aclrtSetDevice(0));
    aclFloat16 *keys = make_keys();
    layer self = {.keys = copy_to_device(keys, ELEMENTS * sizeof *keys),
                  .cache = device_memory(ELEMENTS),
                  .scales = device_memory(CHANNELS * sizeof(float)),
                  .positions = device_memory(BATCH * sizeof(int32_t))};
    CHECK(aclrtCreateStream(&self.stream));

    printf("  A cache of [%d, %d, %d, %d]: %d tokens at once, then %d one by one (%s)\n", BATCH,
           HEADS, TOKENS, CHANNELS, PROMPT, TOKENS - PROMPT, softaclGetIsa());
    printf("  %-8s %11s %14s %8s\n", "format", "prefill", "decode step", "error");
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        fill_cache(&self, &formats[i], keys);

    CHECK(aclrtDestroyStream(self.stream));
    CHECK(aclrtFree(self.keys));
    CHECK(aclrtFree(self.cache));
    CHECK(aclrtFree(self.scales));
    CHECK(aclrtFree(self.positions));
    CHECK(aclrtFreeHost(keys));
    CHECK(aclrtResetDevice(0));
    CHECK(aclFinalize());
    return EXIT_SUCCESS;
}
