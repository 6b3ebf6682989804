// The whole pipeline at every level and on several threads, with its source and its tensor against
// guard pages. tests/python holds the results against NumPy.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "aipp/dynamic.h"
#include "aipp/pipeline.h"
#include "base/cpu.h"
#include "base/settings.h"
#include "guarded.h"
#include "support.h"
#include "tensor/dtype.h"

enum { SMALL = 400, LARGE = 12, HUGE = 4, CASES = SMALL + LARGE + HUGE, MEMORY = 20 << 20 };

static uint64_t seed = 1;

static int32_t between(int32_t low, int32_t high)
{
    return low + (int32_t)(next_random(&seed) % (uint64_t)(high - low + 1));
}

// Reaches `size` by a crop alone, or by a resize with or without one.
static sa_aipp_image random_image(sa_aipp_xy source, sa_aipp_xy size, bool bare)
{
    sa_aipp_image image = {
        .crop = true, .min = {123.675F, 116.28F, 103.53F}, .var_reci = {.5F, .017F, 3}};
    image.mean[1] = between(0, 1) * 200;
    if (!bare && between(0, 1)) {
        image.padding = true;
        image.top = between(0, 3), image.bottom = between(0, 3);
        image.left = between(0, 3), image.right = between(0, 3);
    }
    image.crop_size = image.resize_output =
        (sa_aipp_xy){size.w - image.left - image.right, size.h - image.top - image.bottom};
    image.resize = !bare && between(0, 1);
    if (image.resize)
        image.crop_size = image.resize_input =
            (sa_aipp_xy){source.w - between(0, 3), source.h - between(0, 3)};
    // The first or the last rows and columns of the source.
    int32_t last = between(0, 3) ? ~1 : 0;
    image.crop_start =
        (sa_aipp_xy){(source.w - image.crop_size.w) & last, (source.h - image.crop_size.h) & last};
    return image;
}

static uint64_t hash(const uint8_t *bytes, size_t size)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i += 8) {
        uint64_t word = 0;
        memcpy(&word, bytes + i, size - i >= 8 ? 8 : size - i);
        sum ^= word;
        sum = next_random(&sum);
    }
    return sum;
}

static uint64_t run_case(int index, guarded sources, guarded tensors, int filler)
{
    static const aclDataType types[] = {ACL_FLOAT, ACL_FLOAT16, ACL_INT8, ACL_UINT8};
    bool huge = index >= SMALL + LARGE; // Large enough for streaming stores.
    sa_aipp_xy size = huge            ? (sa_aipp_xy){1024 + index % 2 * 3, 701}
                      : index < SMALL ? (sa_aipp_xy){22 + index % 50, between(22, 30)}
                                      : (sa_aipp_xy){between(400, 500), between(300, 400)};
    int32_t reach = index < SMALL ? 100 : 10;
    sa_aipp_image images[2];
    sa_aipp_settings settings = {
        .common = {huge ? 1 : between(1, 4),
                   {(size.w + between(1, reach)) & ~1, (size.h + between(1, reach)) & ~1},
                   .rbuv_swap = between(0, 1),
                   .ax_swap = between(0, 1),
                   .matrix = {{298, 0, 409}, {298, -100, -208}, {298, 516, 0}},
                   .input_bias = {16, 128, 128},
                   .padding_value = 114,
                   .cpadding_value = 7},
        .images = images,
        .count = 2};
    settings.common.csc = settings.common.format != ACL_YUV400_U8 && (huge || between(0, 1));
    for (int i = 0; i < 2; i++)
        images[i] = random_image(settings.common.source, size, huge && index % 4 < 2);
    assert_ok(sa_aipp_check_dynamic(&settings, 2, MEMORY, &size));

    sa_aipp_tensor tensor = {NULL, types[huge ? 0 : between(0, 3)], 2,
                             huge ? 3 : (size_t)between(1, 4)};
    size_t bytes = 2 * tensor.channels * (size_t)(size.w * size.h) * sa_dtype_size(tensor.type);
    tensor.data = memset(guarded_edge(tensors, bytes, between(0, 1)), filler, bytes);
    const uint8_t *source =
        guarded_edge(sources, 2 * sa_aipp_source_bytes(&settings.common), between(0, 1));
    assert_ok(sa_aipp_run(&settings, source, &tensor));
    return hash(tensor.data, bytes);
}

// A process reads its settings once, so each level runs in a child. Each child starts from other
// bytes in the tensor, so that one that is never written shows.
static void run_cases(sa_isa isa, const char *threads, uint64_t *hashes)
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        setenv("SOFTACL_ISA", sa_isa_name(isa), 1);
        setenv("SOFTACL_THREADS", threads, 1);
        guarded sources = guarded_new(MEMORY / 4, 2), tensors = guarded_new(MEMORY, 3);
        for (int i = 0; i < CASES; i++)
            hashes[i] = run_case(i, sources, tensors, (int)isa * 16 + threads[0]);
        exit(sa_settings_get()->isa != isa);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void every_isa_and_thread_count_agrees(void **state)
{
    (void)state;
    uint64_t want[CASES];
    uint64_t *got =
        mmap(NULL, sizeof want, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(got != MAP_FAILED);
    run_cases(SA_ISA_SCALAR, "1", got);
    memcpy(want, got, sizeof want);
    for (sa_isa isa = SA_ISA_SCALAR; isa < SA_ISA_COUNT; isa++) {
        for (int threaded = isa == SA_ISA_SCALAR; threaded < 2 && sa_isa_supported(isa);
             threaded++) {
            memset(got, 0, sizeof want);
            run_cases(isa, threaded ? "4" : "1", got);
            for (int i = 0; i < CASES; i++) {
                if (got[i] != want[i])
                    fail_msg("case %d at %s, threaded %d", i, sa_isa_name(isa), threaded);
            }
        }
    }
    munmap(got, sizeof want);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_isa_and_thread_count_agrees)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
