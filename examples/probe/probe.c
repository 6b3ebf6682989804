// Finds out which numerical rules a chip follows, where the vendor's documents are silent. It uses
// only the vendor's public calls. docs/probe.md says how to build and run it.
#include <dlfcn.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include "acl/ops/acl_dvpp.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define TRY(call)                   \
    do {                            \
        if (!succeeds(call, #call)) \
            return false;           \
    } while (0)

enum { VALUES = 8, MOST_RULES = 6, SIDE = 64, NV12_BYTES = SIDE * SIDE * 3 / 2, ROOM = 1 << 18 };

static char skipped_because[160];
static const char *model_path;
static aclrtStream stream;
static acldvppChannelDesc *channel;
static void *blocks[4]; // Device memory for operators and models.
static void *pictures[2];
static uint8_t host[ROOM];

static bool succeeds(int status, const char *call)
{
    if (status != 0)
        snprintf(skipped_because, sizeof skipped_because, "%.*s gave %d", (int)strcspn(call, "("),
                 call, status);
    return status == 0;
}

static bool upload(void *block, const void *data, size_t size)
{
    TRY(aclrtMemcpy(block, size, data, size, ACL_MEMCPY_HOST_TO_DEVICE));
    return true;
}

static bool download(void *data, const void *block, size_t size)
{
    TRY(aclrtSynchronizeStream(stream));
    TRY(aclrtMemcpy(data, size, block, size, ACL_MEMCPY_DEVICE_TO_HOST));
    return true;
}

static int clamp(double value, int low, int high)
{
    return value < low ? low : value > high ? high : (int)value;
}

// Operators ---------------------------------------------------------------------------------------

// Toolkits differ in which operators and types they have, so these are found or numbered here.
enum { E4M3 = 36 };
typedef int workspace_call(void *workspace, uint64_t size, void *executor, aclrtStream stream);

static void *find(const char *name)
{
    void *function = dlsym(RTLD_DEFAULT, name);
    if (!function)
        snprintf(skipped_because, sizeof skipped_because, "the toolkit has no %s", name);
    return function;
}

static void *tensors[COUNT(blocks)];

// A tensor of [1, 1, count], or of [count], in block `index`. It lasts until the next of that
// index.
static void *tensor(size_t index, int type, size_t rank, int64_t count)
{
    void *(*create)(const int64_t *, uint64_t, int, const int64_t *, int64_t, int, const int64_t *,
                    uint64_t, void *);
    int (*destroy)(void *);
    if (!(*(void **)&create = find("aclCreateTensor")) ||
        !(*(void **)&destroy = find("aclDestroyTensor")))
        return NULL;
    if (tensors[index])
        destroy(tensors[index]);
    const int64_t dims[] = {1, 1, count}, strides[] = {count, count, 1};
    return tensors[index] = rank ? create(dims + 3 - rank, rank, type, strides + 3 - rank, 0,
                                          ACL_FORMAT_ND, dims + 3 - rank, rank, blocks[index])
                                 : NULL;
}

static bool launch(const char *name, uint64_t size, void *executor)
{
    workspace_call *call;
    void *workspace = NULL;
    if (!(*(void **)&call = find(name)))
        return false;
    if (size > 0)
        TRY(aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST));
    const bool ran = succeeds(call(workspace, size, executor, stream), name) &&
                     succeeds(aclrtSynchronizeStream(stream), name);
    if (workspace)
        aclrtFree(workspace);
    return ran;
}

static bool download_bytes(int *out, bool are_signed)
{
    if (!download(host, blocks[3], VALUES))
        return false;
    for (size_t i = 0; i < VALUES; i++)
        out[i] = are_signed ? (int8_t)host[i] : host[i];
    return true;
}

static bool quantise(const float *x, float scale, int32_t zero_point, int *out)
{
    int (*aclnnQuantizeGetWorkspaceSize)(void *, void *, void *, int, int32_t, void *, uint64_t *,
                                         void **);
    uint64_t size;
    void *executor;
    if (!(*(void **)&aclnnQuantizeGetWorkspaceSize = find("aclnnQuantizeGetWorkspaceSize")) ||
        !upload(blocks[0], x, VALUES * sizeof *x) || !upload(blocks[1], &scale, sizeof scale) ||
        !upload(blocks[2], &zero_point, sizeof zero_point))
        return false;
    TRY(aclnnQuantizeGetWorkspaceSize(tensor(0, ACL_FLOAT, 1, VALUES), tensor(1, ACL_FLOAT, 1, 1),
                                      tensor(2, ACL_INT32, 1, 1), ACL_INT8, 0,
                                      tensor(3, ACL_INT8, 1, VALUES), &size, &executor));
    return launch("aclnnQuantize", size, executor) && download_bytes(out, true);
}

static const float ties[VALUES] = {0.5F, 1.5F, 2.5F, -0.5F, -1.5F, -2.5F, 0.75F, -0.75F};

static bool see_rounding(int *out)
{
    return quantise(ties, 1, 0, out);
}

static int rounding(int rule, size_t i)
{
    const float results[] = {rintf(ties[i]), roundf(ties[i]), floorf(ties[i] + 0.5F),
                             truncf(ties[i]), floorf(ties[i])};
    return (int)results[rule];
}

static bool see_zero_point(int *out)
{
    return quantise(ties, 1, 1, out);
}

static int zero_point(int rule, size_t i)
{
    return (int)(rule == 0 ? rintf(ties[i] + 1) : rintf(ties[i]) + 1);
}

static const float large[VALUES] = {127, 128, 200, 1000, -128, -129, -200, -1000};

static bool see_saturation(int *out)
{
    return quantise(large, 1, 0, out);
}

static int saturation(int rule, size_t i)
{
    return rule == 2 ? ((int)large[i] % 256 + 384) % 256 - 128 : clamp(large[i], rule - 128, 127);
}

// Each is a tie when it is divided by 41, and falls short of one when multiplied by 1 / 41.
static const float dividends[VALUES] = {61.5F,  143.5F, 307.5F, 471.5F,
                                        553.5F, 635.5F, -61.5F, -143.5F};

static bool see_division(int *out)
{
    return quantise(dividends, 41, 0, out);
}

static int division(int rule, size_t i)
{
    const volatile float quotient = rule == 0 ? dividends[i] / 41 : dividends[i] * (1.0F / 41);
    return (int)rintf(quotient);
}

static bool scatter(const float *x, float scale, int type, int *out)
{
    int (*aclnnInplaceQuantScatterV2GetWorkspaceSize)(void *, void *, void *, void *, void *,
                                                      int64_t, int64_t, int64_t, const char *,
                                                      uint64_t *, void **);
    aclFloat16 halves[VALUES];
    float scales[VALUES];
    for (size_t i = 0; i < VALUES; i++) {
        halves[i] = aclFloatToFloat16(x[i]);
        scales[i] = scale;
    }
    const int32_t position = 0;
    uint64_t size;
    void *executor;
    if (!(*(void **)&aclnnInplaceQuantScatterV2GetWorkspaceSize =
              find("aclnnInplaceQuantScatterV2GetWorkspaceSize")) ||
        !upload(blocks[0], halves, sizeof halves) || !upload(blocks[1], scales, sizeof scales) ||
        !upload(blocks[2], &position, sizeof position))
        return false;
    TRY(aclnnInplaceQuantScatterV2GetWorkspaceSize(
        tensor(3, type, 3, VALUES), tensor(2, ACL_INT32, 1, 1), tensor(0, ACL_FLOAT16, 3, VALUES),
        tensor(1, ACL_FLOAT, 1, VALUES), NULL, 1, 2, 1, "rint", &size, &executor));
    return launch("aclnnInplaceQuantScatterV2", size, executor) &&
           download_bytes(out, type == ACL_INT8);
}

static bool see_scatter_scale(int *out)
{
    return scatter(dividends, 41, ACL_INT8, out);
}

static int scatter_scale(int rule, size_t i)
{
    return rule < 2 ? division(rule, i) : clamp(dividends[i] * 41, -128, 127);
}

static bool see_fp8_overflow(int *out)
{
    static const float x[VALUES] = {448, 480, 1000, INFINITY, -448, -480, -1000, -INFINITY};
    const bool seen = scatter(x, 1, E4M3, out);
    for (size_t i = 0; seen && i < VALUES; i++)
        out[i] = out[i] == 0xFF ? 0x7F : out[i]; // A NaN's sign does not count.
    return seen;
}

static int fp8_overflow(int rule, size_t i)
{
    const bool is_nan = (rule == 1 && i % 4 > 0) || (rule == 2 && i % 4 == 3);
    return is_nan ? 0x7F : i < 4 ? 0x7E : 0xFE;
}

static bool cast_to_halves(const float *x, int *out)
{
    int (*aclnnCastGetWorkspaceSize)(void *, int, void *, uint64_t *, void **);
    uint64_t size;
    void *executor;
    uint16_t halves[VALUES];
    if (!(*(void **)&aclnnCastGetWorkspaceSize = find("aclnnCastGetWorkspaceSize")) ||
        !upload(blocks[0], x, VALUES * sizeof *x))
        return false;
    TRY(aclnnCastGetWorkspaceSize(tensor(0, ACL_FLOAT, 1, VALUES), ACL_FLOAT16,
                                  tensor(3, ACL_FLOAT16, 1, VALUES), &size, &executor));
    if (!launch("aclnnCast", size, executor) || !download(halves, blocks[3], sizeof halves))
        return false;
    for (size_t i = 0; i < VALUES; i++)
        out[i] = halves[i];
    return true;
}

static bool see_fp16_overflow(int *out)
{
    static const float x[VALUES] = {65519, 65520, 1e5F, 1e30F, -65519, -65520, -1e5F, -1e30F};
    return cast_to_halves(x, out);
}

static int fp16_overflow(int rule, size_t i)
{
    return (i < 4 ? 0 : 0x8000) + 0x7BFF + (rule == 0 && i % 4 > 0);
}

static bool see_subnormals(int *out)
{
    float x[VALUES];
    for (size_t i = 0; i < VALUES; i++)
        x[i] = ldexpf(1, (int)i - 21);
    return cast_to_halves(x, out);
}

static int subnormals(int rule, size_t i)
{
    return rule == 0 || i == 7 ? 8 << i : 0;
}

// DVPP --------------------------------------------------------------------------------------------

static acldvppPicDesc *picture(size_t index, acldvppPixelFormat format, uint32_t width,
                               uint32_t height)
{
    acldvppPicDesc *desc = acldvppCreatePicDesc();
    const bool is_rgb = format == PIXEL_FORMAT_RGB_888;
    acldvppSetPicDescData(desc, pictures[index]);
    acldvppSetPicDescFormat(desc, format);
    acldvppSetPicDescWidth(desc, width);
    acldvppSetPicDescHeight(desc, height);
    acldvppSetPicDescWidthStride(desc, width * (is_rgb ? 3 : 1));
    acldvppSetPicDescHeightStride(desc, height);
    acldvppSetPicDescSize(desc, width * height * 3 / (is_rgb ? 1 : 2));
    return desc;
}

// The source is the NV12 picture in `host`, and so is the result.
static bool resize(uint32_t interpolation, acldvppPixelFormat format, uint32_t side)
{
    if (!channel)
        return succeeds(-1, "acldvppCreateChannel");
    acldvppPicDesc *from = picture(0, PIXEL_FORMAT_YUV_SEMIPLANAR_420, SIDE, SIDE),
                   *to = picture(1, format, side, side);
    acldvppResizeConfig *config = acldvppCreateResizeConfig();
    const bool done = succeeds(acldvppSetResizeConfigInterpolation(config, interpolation),
                               "acldvppSetResizeConfigInterpolation") &&
                      upload(pictures[0], host, NV12_BYTES) &&
                      succeeds(acldvppVpcResizeAsync(channel, from, to, config, stream),
                               "acldvppVpcResizeAsync") &&
                      download(host, pictures[1], acldvppGetPicDescSize(to));
    acldvppDestroyResizeConfig(config);
    acldvppDestroyPicDesc(from);
    acldvppDestroyPicDesc(to);
    return done;
}

static int stripes(int x)
{
    return 20 + x * 77 % 200;
}

enum { SCALED_SIDE = 48, FIRST_COLUMN = 25 };

static bool see_filter(uint32_t interpolation, int *out)
{
    for (int i = 0; i < NV12_BYTES; i++)
        host[i] = (uint8_t)(i < SIDE * SIDE ? stripes(i % SIDE) : 128);
    if (!resize(interpolation, PIXEL_FORMAT_YUV_SEMIPLANAR_420, SCALED_SIDE))
        return false;
    for (size_t i = 0; i < VALUES; i++)
        out[i] = host[8 * SCALED_SIDE + FIRST_COLUMN + i];
    return true;
}

static bool see_default_filter(int *out)
{
    return see_filter(0, out);
}

static bool see_bilinear_filter(int *out)
{
    return see_filter(1, out);
}

static bool see_nearest_filter(int *out)
{
    return see_filter(2, out);
}

static int filter(int rule, size_t i)
{
    const double d = FIRST_COLUMN + (double)i, ratio = (double)SIDE / SCALED_SIDE;
    const double places[] = {(d + 0.5) * ratio - 0.5, d * ratio, d * (SIDE - 1) / (SCALED_SIDE - 1),
                             floor(d * SIDE / SCALED_SIDE), floor((d + 0.5) * SIDE / SCALED_SIDE)};
    const int left = (int)places[rule];
    return (int)lround(stripes(left) + (places[rule] - left) * (stripes(left + 1) - stripes(left)));
}

// Each block of 16 columns has one colour.
static const int colours[3][3] = {{100, 90, 180}, {150, 170, 100}, {120, 100, 90}};

static bool see_vpc_colours(int *out)
{
    for (int i = 0; i < NV12_BYTES; i++)
        host[i] = (uint8_t)colours[i % SIDE / 16 % 3][i < SIDE * SIDE ? 0 : 1 + i % 2];
    if (!resize(0, PIXEL_FORMAT_RGB_888, SIDE))
        return false;
    for (size_t i = 0; i < VALUES; i++)
        out[i] = host[(i / 3 * 16 + 8) * 3 + i % 3];
    return true;
}

static int vpc_colours(int rule, size_t i)
{
    const int *yuv = colours[i / 3];
    const bool is_narrow = rule % 2;
    const double kr = rule < 2 ? 0.299 : 0.2126, kb = rule < 2 ? 0.114 : 0.0722,
                 gain = is_narrow ? 255.0 / 224 : 1;
    const double y = is_narrow ? (yuv[0] - 16) * 255.0 / 219 : yuv[0];
    const double r = y + 2 * (1 - kr) * (yuv[2] - 128) * gain,
                 b = y + 2 * (1 - kb) * (yuv[1] - 128) * gain;
    const double rgb[] = {r, (y - kr * r - kb * b) / (1 - kr - kb), b};
    return clamp(round(rgb[i % 3]), 0, 255);
}

// A step in V between the columns 7 and 8 shows in red.
static void paint_chroma_step(void)
{
    for (int i = 0; i < NV12_BYTES; i++)
        host[i] = (uint8_t)(i >= SIDE * SIDE && i % 2 && i % SIDE >= 8 ? 192 : 128);
}

// `red` is every `step`th value. The result is in quarters of the step, from column 4 on.
static void measure_chroma_step(const uint8_t *red, size_t step, int *out)
{
    for (size_t i = 0; i < VALUES; i++)
        out[i] =
            (int)lround(4.0 * (red[(4 + i) * step] - red[0]) / fmax(red[20 * step] - red[0], 1));
}

static bool see_vpc_chroma(int *out)
{
    paint_chroma_step();
    if (!resize(0, PIXEL_FORMAT_RGB_888, SIDE))
        return false;
    measure_chroma_step(host, 3, out);
    return true;
}

static int chroma(int rule, size_t i)
{
    static const int across_the_step[3][2] = {{0, 4}, {1, 3}, {2, 4}};
    return i < 3 ? 0 : i > 4 ? 4 : across_the_step[rule][i - 3];
}

static const uint32_t jpeg_sides[VALUES] = {48, 80, 112, 144, 176, 208, 272, 336};

static bool encode_jpeg(uint32_t side, uint32_t *size)
{
    acldvppPicDesc *from = picture(0, PIXEL_FORMAT_YUV_SEMIPLANAR_420, side, 34);
    acldvppJpegeConfig *config = acldvppCreateJpegeConfig();
    acldvppSetJpegeConfigLevel(config, 50);
    const bool done =
        succeeds(acldvppJpegEncodeAsync(channel, from, pictures[1], size, config, stream),
                 "acldvppJpegEncodeAsync") &&
        succeeds(aclrtSynchronizeStream(stream), "acldvppJpegEncodeAsync") &&
        download(host, pictures[1], *size);
    acldvppDestroyJpegeConfig(config);
    acldvppDestroyPicDesc(from);
    return done;
}

static bool see_jpeg_strides(int *out)
{
    memset(host, 128, ROOM);
    if (!(channel ? upload(pictures[0], host, ROOM) : succeeds(-1, "acldvppCreateChannel")))
        return false;
    for (size_t i = 0; i < VALUES; i++) {
        uint32_t size = ROOM, decoded;
        if (!encode_jpeg(jpeg_sides[i], &size))
            return false;
        TRY(acldvppJpegPredictDecSize(host, size, PIXEL_FORMAT_YUV_SEMIPLANAR_420, &decoded));
        out[i] = (int)decoded;
    }
    return true;
}

static int jpeg_strides(int rule, size_t i)
{
    static const uint32_t across[] = {128, 64, 16, 128, 64, 16};
    return (int)((jpeg_sides[i] + across[rule] - 1) / across[rule] * across[rule] *
                 (rule < 3 ? 48 : 34) * 3 / 2);
}

// AIPP --------------------------------------------------------------------------------------------

// A Relu of FLOAT [1, 3, 64, 64], in ONNX's wire format. No result here is negative.
#define VALUE(name)                                                                                \
    "\x0A\x01" name "\x12\x16\x0A\x14\x08\x01\x12\x10\x0A\x02\x08\x01\x0A\x02\x08\x03\x0A\x02\x08" \
    "\x40\x0A\x02\x08\x40"
static const char relu[] = "\x08\x06\x42\x02\x10\x0B\x3A\x4E\x0A\x0F\x0A\x01x\x12\x01y\x1A\x01r\x22"
                           "\x04Relu\x12\x01g\x5A\x1B" VALUE("x") "\x62\x1B" VALUE("y");
static const char dynamic_aipp[] = "aipp_op { aipp_mode: dynamic max_src_image_size: 12288 }\n";

static bool write_file(const char *path, const char *bytes, size_t size)
{
    FILE *file = fopen(path, "wbx");
    const bool written = file && fwrite(bytes, 1, size, file) == size;
    if (!file || fclose(file) != 0 || !written) {
        perror(path);
        return false;
    }
    return true;
}

static bool run_model(uint32_t model, const aclmdlAIPP *aipp)
{
    aclmdlDesc *desc = aclmdlCreateDesc();
    aclmdlGetDesc(desc, model);
    const size_t sizes[] = {aclmdlGetInputSizeByIndex(desc, 0), aclmdlGetInputSizeByIndex(desc, 1),
                            aclmdlGetOutputSizeByIndex(desc, 0)};
    aclmdlDataset *sets[] = {aclmdlCreateDataset(), aclmdlCreateDataset()};
    aclDataBuffer *buffers[3];
    for (size_t i = 0; i < 3; i++)
        aclmdlAddDatasetBuffer(sets[i / 2], buffers[i] = aclCreateDataBuffer(
                                                blocks[i], sizes[i] < ROOM ? sizes[i] : ROOM));
    const bool done = upload(blocks[0], host, ROOM) &&
                      succeeds(aclmdlSetInputAIPP(model, sets[0], 1, aipp), "aclmdlSetInputAIPP") &&
                      succeeds(aclmdlExecute(model, sets[0], sets[1]), "aclmdlExecute");
    for (size_t i = 0; i < 3; i++)
        aclDestroyDataBuffer(buffers[i]);
    aclmdlDestroyDataset(sets[0]);
    aclmdlDestroyDataset(sets[1]);
    aclmdlDestroyDesc(desc);
    return done;
}

// The source is the NV12 picture in `host`. Red is `luma` * Y + `v` * (V - 128), in 256ths.
static bool run_aipp(int16_t luma, int16_t v, float min, float factor, float *first_row)
{
    uint32_t model;
    if (!model_path) {
        snprintf(skipped_because, sizeof skipped_because, "no model was given");
        return false;
    }
    TRY(aclmdlLoadFromFile(model_path, &model));
    aclmdlAIPP *aipp = aclmdlCreateAIPP(1);
    aclmdlSetAIPPInputFormat(aipp, ACL_YUV420SP_U8);
    aclmdlSetAIPPSrcImageSize(aipp, SIDE, SIDE);
    aclmdlSetAIPPCscParams(aipp, 1, luma, 0, v, luma, 0, 0, luma, 0, 0, 0, 0, 0, 0, 128, 128);
    aclmdlSetAIPPDtcPixelMin(aipp, min, min, min, 0, 0);
    aclmdlSetAIPPPixelVarReci(aipp, factor, factor, factor, 1, 0);
    const bool done =
        run_model(model, aipp) && download(first_row, blocks[2], SIDE * sizeof *first_row);
    aclmdlDestroyAIPP(aipp);
    aclmdlUnload(model);
    return done;
}

static int level(size_t i)
{
    return 141 + 13 * (int)i;
}

static bool run_on_levels(int16_t luma, float min, float factor, float scale, int *out)
{
    float row[SIDE];
    for (size_t i = 0; i < NV12_BYTES; i++)
        host[i] = (uint8_t)(i < (size_t)SIDE * SIDE ? level(i % VALUES) : 128);
    if (!run_aipp(luma, 0, min, factor, row))
        return false;
    for (size_t i = 0; i < VALUES; i++)
        out[i] = clamp(rintf(row[i] * scale), -(1 << 30), 1 << 30);
    return true;
}

static bool see_aipp_shift(int *out)
{
    return run_on_levels(64, 0, 1, 1, out);
}

static int aipp_shift(int rule, size_t i)
{
    const float quarter = (float)level(i) / 4, results[] = {floorf(quarter), floorf(quarter + 0.5F),
                                                            rintf(quarter), ceilf(quarter)};
    return (int)results[rule];
}

static bool see_aipp_chroma(int *out)
{
    float row[SIDE];
    paint_chroma_step();
    if (!run_aipp(256, 256, 0, 1, row))
        return false;
    for (size_t i = 0; i < SIDE; i++)
        host[i] = (uint8_t)clamp(row[i], 0, 255);
    measure_chroma_step(host, 1, out);
    return true;
}

static float to_half(float value)
{
    int exponent;
    const float fraction = frexpf(value, &exponent);
    return ldexpf(rintf(ldexpf(fraction, 11)), exponent - 11);
}

#define PROBED_MIN 0.3F
#define PROBED_FACTOR 0.0171F

// The results lie between 2 and 4, where fp16 counts in 512ths.
static bool see_aipp_steps(int *out)
{
    return run_on_levels(256, PROBED_MIN, PROBED_FACTOR, 512, out);
}

static int aipp_steps(int rule, size_t i)
{
    const float difference = (float)level(i) - (rule == 2 ? PROBED_MIN : to_half(PROBED_MIN));
    return (int)(512 * to_half((rule == 1 ? to_half(difference) : difference) *
                               (rule == 2 ? PROBED_FACTOR : to_half(PROBED_FACTOR))));
}

// The report --------------------------------------------------------------------------------------

typedef struct topic {
    const char *name;
    bool (*observe)(int *out);
    int (*predict)(int rule, size_t i);
    int tolerance;
    const char *rules[MOST_RULES];
} topic;

#define FILTERS                                                                                   \
    {                                                                                             \
        "bilinear, half-pixel centres", "bilinear, from the corner", "bilinear, aligned corners", \
            "nearest, from the corner", "nearest, half-pixel centres"                             \
    }
#define CHROMA                                                        \
    {                                                                 \
        "repeated", "interpolated, centred", "interpolated, co-sited" \
    }

static const topic topics[] = {
    {"rounding",
     see_rounding,
     rounding,
     0,
     {"ties to even", "ties away from zero", "ties upward", "toward zero", "downward"}},
    {"zero-point",
     see_zero_point,
     zero_point,
     0,
     {"added before rounding", "added after rounding"}},
    {"int8-overflow",
     see_saturation,
     saturation,
     0,
     {"saturates at -128", "saturates at -127", "wraps"}},
    {"division", see_division, division, 0, {"divides", "multiplies by the reciprocal"}},
    {"scatter-scale",
     see_scatter_scale,
     scatter_scale,
     0,
     {"divides", "multiplies by the reciprocal", "multiplies"}},
    {"fp8-overflow",
     see_fp8_overflow,
     fp8_overflow,
     0,
     {"saturates", "gives NaN", "saturates, but infinity gives NaN"}},
    {"fp16-overflow", see_fp16_overflow, fp16_overflow, 0, {"gives infinity", "saturates"}},
    {"fp16-subnormals", see_subnormals, subnormals, 0, {"kept", "flushed to zero"}},
    {"vpc-filter-0", see_default_filter, filter, 2, FILTERS},
    {"vpc-filter-1", see_bilinear_filter, filter, 2, FILTERS},
    {"vpc-filter-2", see_nearest_filter, filter, 2, FILTERS},
    {"vpc-colours",
     see_vpc_colours,
     vpc_colours,
     1,
     {"BT.601, full range", "BT.601, narrow range", "BT.709, full range", "BT.709, narrow range"}},
    {"vpc-chroma", see_vpc_chroma, chroma, 0, CHROMA},
    {"jpeg-strides",
     see_jpeg_strides,
     jpeg_strides,
     0,
     {"128 by 16", "64 by 16", "16 by 16", "128 by 2", "64 by 2", "16 by 2"}},
    {"aipp-shift",
     see_aipp_shift,
     aipp_shift,
     0,
     {"downward", "ties upward", "ties to even", "upward"}},
    {"aipp-chroma", see_aipp_chroma, chroma, 0, CHROMA},
    {"aipp-steps",
     see_aipp_steps,
     aipp_steps,
     0,
     {"fp32, with fp16 settings", "fp16", "fp32, with fp32 settings"}},
};

static bool fits(const topic *self, int rule, const int *values)
{
    for (size_t i = 0; i < VALUES; i++)
        if (llabs((long long)values[i] - self->predict(rule, i)) > self->tolerance)
            return false;
    return true;
}

static void report(const topic *self, const int *values)
{
    int rule = 0;
    while (rule < MOST_RULES && self->rules[rule] && !fits(self, rule, values))
        rule++;
    printf("%-16s %-34s", self->name,
           rule < MOST_RULES && self->rules[rule] ? self->rules[rule] : "an unknown rule");
    for (size_t i = 0; i < VALUES; i++)
        printf(" %d", values[i]);
    printf("\n");
}

static bool judge(const char *name, char **words)
{
    int values[VALUES];
    for (size_t i = 0; i < VALUES; i++) {
        char *end;
        values[i] = (int)strtol(words[i], &end, 0);
        if (end == words[i] || *end)
            return false;
    }
    for (size_t i = 0; i < COUNT(topics); i++) {
        if (strcmp(name, topics[i].name) == 0) {
            report(&topics[i], values);
            return true;
        }
    }
    return false;
}

static bool open_device(void)
{
    TRY(aclInit(NULL));
    TRY(aclrtSetDevice(0));
    TRY(aclrtCreateStream(&stream));
    for (size_t i = 0; i < COUNT(blocks); i++)
        TRY(aclrtMalloc(&blocks[i], ROOM, ACL_MEM_MALLOC_HUGE_FIRST));
    channel = acldvppCreateChannelDesc();
    if (acldvppMalloc(&pictures[0], ROOM) || acldvppMalloc(&pictures[1], ROOM) ||
        acldvppCreateChannel(channel))
        channel = NULL;
    return true;
}

static void close_device(void)
{
    for (size_t i = 0; i < COUNT(blocks); i++) {
        tensor(i, ACL_FLOAT, 0, 0);
        aclrtFree(blocks[i]);
    }
    if (channel) {
        acldvppDestroyChannel(channel);
        acldvppDestroyChannelDesc(channel);
        acldvppFree(pictures[0]);
        acldvppFree(pictures[1]);
    }
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();
}

static bool probe(void)
{
    if (!open_device()) {
        fprintf(stderr, "cannot use device 0: %s\n", skipped_because);
        return false;
    }
    // Whoever reads a report must see that it is not a chip's.
    printf("%s%s\n", aclrtGetSocName(),
           dlsym(RTLD_DEFAULT, "softaclGetVersion") ? ", as softacl imitates it: this is no chip"
                                                    : "");
    for (size_t i = 0; i < COUNT(topics); i++) {
        int values[VALUES];
        if (topics[i].observe(values))
            report(&topics[i], values);
        else
            printf("%-16s skipped: %s\n", topics[i].name, skipped_because);
        fflush(stdout);
    }
    close_device();
    return true;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--write-model") == 0)
        return !write_file("probe.onnx", relu, sizeof relu - 1) ||
               !write_file("probe.cfg", dynamic_aipp, sizeof dynamic_aipp - 1);
    if (argc == 3 + VALUES && strcmp(argv[1], "--judge") == 0 && judge(argv[2], argv + 3))
        return 0;
    if (argc == 1 || (argc == 2 && argv[1][0] != '-')) {
        model_path = argv[1];
        return !probe();
    }
    fprintf(stderr, "usage: %s [MODEL.om] | --write-model | --judge TOPIC followed by %d numbers\n",
            argv[0], VALUES);
    return 2;
}
