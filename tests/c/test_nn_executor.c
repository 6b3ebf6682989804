// The life of an executor, and what a launch holds on to.
#include <fenv.h>
#include <malloc.h>
#include <string.h>
#include <sys/resource.h>

#include "aclnnop/aclnn_ops_nn.h"
#include "base/fpenv.h"
#include "base/object.h"
#include "tasks.h"

enum { NULLPTR = ACLNN_ERR_PARAM_NULLPTR, INVALID = ACLNN_ERR_PARAM_INVALID, WIDTH = 64 };
enum { CACHE, INDICES, UPDATES, SCALES, TENSORS };

// One decode step into an INT8 cache of shape [1, length, WIDTH].
typedef struct step {
    void *blocks[TENSORS];
    aclTensor *tensors[TENSORS];
} step;

static void put(void *address, const void *bytes, size_t size)
{
    assert_ok(aclrtMemcpy(address, size, bytes, size, ACL_MEMCPY_HOST_TO_DEVICE));
}

static void *new_row(const void *value, size_t size)
{
    uint8_t row[WIDTH * 4];
    for (size_t i = 0; i < WIDTH; i++)
        memcpy(row + i * size, value, size);
    void *block = new_device_block(WIDTH * size);
    put(block, row, WIDTH * size);
    return block;
}

static void *new_halves(float value)
{
    aclFloat16 half = aclFloatToFloat16(value);
    return new_row(&half, sizeof half);
}

static aclTensor *new_tensor(void *data, aclDataType type, size_t rank, const int64_t *dims)
{
    return aclCreateTensor(dims, rank, type, NULL, 0, ACL_FORMAT_ND, NULL, 0, data);
}

static step new_step(int64_t length, int64_t position, float update, float scale)
{
    step self = {{new_device_block((size_t)length * WIDTH), new_device_block(8), new_halves(update),
                  new_row(&scale, sizeof scale)},
                 {NULL}};
    put(self.blocks[INDICES], &position, sizeof position);
    self.tensors[CACHE] =
        new_tensor(self.blocks[CACHE], ACL_INT8, 3, (int64_t[]){1, length, WIDTH});
    self.tensors[INDICES] = new_tensor(self.blocks[INDICES], ACL_INT64, 1, (int64_t[]){1});
    self.tensors[UPDATES] =
        new_tensor(self.blocks[UPDATES], ACL_FLOAT16, 3, (int64_t[]){1, 1, WIDTH});
    self.tensors[SCALES] = new_tensor(self.blocks[SCALES], ACL_FLOAT, 1, (int64_t[]){WIDTH});
    return self;
}

static void free_step(const step *self)
{
    for (size_t i = 0; i < TENSORS; i++) {
        assert_ok(aclDestroyTensor(self->tensors[i]));
        if (self->blocks[i])
            assert_ok(aclrtFree(self->blocks[i]));
    }
}

static aclOpExecutor *prepare(const step *self)
{
    uint64_t size;
    aclOpExecutor *executor;
    aclTensor *const *t = self->tensors;
    assert_ok(aclnnInplaceQuantScatterV2GetWorkspaceSize(
        t[CACHE], t[INDICES], t[UPDATES], t[SCALES], NULL, 1, -1, 1, "rint", &size, &executor));
    return executor;
}

static aclnnStatus launch(aclOpExecutor *executor)
{
    return aclnnInplaceQuantScatterV2(NULL, 0, executor, NULL);
}

static void run(aclOpExecutor *executor)
{
    assert_ok(launch(executor));
    assert_ok(aclrtSynchronizeStream(NULL));
}

static void a_launch_spends_its_executor(void **state)
{
    (void)state;
    allow_findings();
    step self = new_step(1, 0, 6, 2);
    aclOpExecutor *executor = prepare(&self);
    assert_fails(launch(NULL), NULLPTR, "executor must not be NULL");
    assert_fails(launch((aclOpExecutor *)self.tensors[0]), INVALID, "is an aclTensor");
    assert_fails(aclnnInplaceQuantScatter(NULL, 0, executor, NULL), INVALID,
                 "made for aclnnInplaceQuantScatterV2");
    run(executor);
    assert_int_equal(device_byte(self.blocks[CACHE]), 3);
    assert_fails(launch(executor), INVALID, "aclSetAclOpExecutorRepeatable");
    assert_fails(aclDestroyAclOpExecutor(executor), INVALID, "spent");
    assert_fails(aclSetAclOpExecutorRepeatable(executor), INVALID, "spent");
    assert_fails(aclSetTensorAddr(executor, 0, self.tensors[0], NULL), INVALID, "spent");
    assert_ok(aclDestroyAclOpExecutor(prepare(&self)));
    free_step(&self);
}

static void *launch_without_context(void *executor)
{
    assert_fails(launch(executor), ACLNN_ERR_RUNTIME_ERROR, "context");
    return NULL;
}

static void a_failed_launch_spends_it_too(void **state)
{
    (void)state;
    allow_findings();
    step self = new_step(1, 0, 6, 2);
    aclOpExecutor *executor = prepare(&self);
    on_other_thread(launch_without_context, executor);
    assert_fails(launch(executor), INVALID, "spent");
    aclrtStream stream = new_stream();
    assert_ok(aclrtDestroyStream(stream));
    assert_fails(aclnnInplaceQuantScatterV2(NULL, 0, prepare(&self), stream),
                 ACLNN_ERR_RUNTIME_ERROR, "stream");
    assert_int_equal(device_byte(self.blocks[CACHE]), 0);
    free_step(&self);
}

static void a_view_must_lie_in_a_live_device_block(void **state)
{
    (void)state;
    allow_findings();
    step self = new_step(1, 0, 6, 2);
    aclOpExecutor *executor = prepare(&self);
    assert_ok(aclSetAclOpExecutorRepeatable(executor));
    aclFloat16 on_host[WIDTH];
    void *small = new_device_block(1), *freed = new_halves(1);
    assert_ok(aclrtFree(freed));
    void *const addresses[] = {NULL, on_host, small, freed};
    const char *const causes[] = {"NULL tensorData", "not device memory", "stay inside", "freed"};
    for (size_t i = 0; i < 4; i++) {
        assert_ok(aclSetInputTensorAddr(executor, UPDATES, self.tensors[UPDATES], addresses[i]));
        assert_fails(launch(executor), INVALID, causes[i]);
    }
    assert_ok(aclDestroyAclOpExecutor(executor));
    assert_fails(launch(prepare(&self)), INVALID, "updates"); // The tensor has moved too.
    assert_ok(aclrtFree(small));
    free_step(&self);
}

typedef aclnnStatus setter(aclOpExecutor *, size_t, aclTensor *, void *);

static void an_in_place_tensor_has_three_numbers(void **state)
{
    (void)state;
    step self = new_step(1, 0, 6, 2);
    aclOpExecutor *executor = prepare(&self);
    aclTensor *cache = self.tensors[CACHE];
    assert_fails(aclSetTensorAddr(executor, 0, cache, NULL), INVALID, "not repeatable");
    assert_fails(aclSetAclOpExecutorRepeatable(NULL), ACLNN_ERR_INNER_NULLPTR, "executor");
    assert_ok(aclSetAclOpExecutorRepeatable(executor));
    setter *const setters[] = {aclSetInputTensorAddr,  AclSetInputTensorAddr,
                               aclSetOutputTensorAddr, AclSetOutputTensorAddr,
                               aclSetTensorAddr,       AclSetTensorAddr};
    const size_t indices[] = {0, 0, 0, 0, 0, 5}, too_large[] = {5, 5, 1, 1, 6, SIZE_MAX};
    for (size_t i = 0; i < 6; i++) {
        void *block = new_device_block(WIDTH);
        assert_ok(setters[i](executor, indices[i], cache, block));
        assert_fails(setters[i](executor, too_large[i], cache, NULL), INVALID, "from 0 to");
        assert_fails(setters[i](NULL, 0, cache, NULL), ACLNN_ERR_INNER_NULLPTR, "executor");
        assert_fails(setters[i](executor, 0, NULL, NULL), ACLNN_ERR_INNER_NULLPTR, "tensor");
        run(executor);
        assert_int_equal(device_byte(block), 3);
        assert_ok(aclrtFree(block));
    }
    assert_fails(aclSetInputTensorAddr(executor, 4, cache, NULL), INVALID, "NULL in phase 1");
    assert_ok(aclDestroyAclOpExecutor(executor));
    free_step(&self);
}

static void a_separate_output_comes_after_the_inputs(void **state)
{
    (void)state;
    step self = new_step(1, 0, 6, 2);
    aclTensor *x = self.tensors[UPDATES], *out = self.tensors[CACHE];
    uint64_t size;
    aclOpExecutor *executor;
    assert_ok(aclnnQuantizeGetWorkspaceSize(x, self.tensors[SCALES], NULL, ACL_INT8, -1, out, &size,
                                            &executor));
    assert_ok(aclSetAclOpExecutorRepeatable(executor));
    void *other_x = new_halves(10), *other_out = new_device_block(WIDTH);
    assert_ok(aclSetInputTensorAddr(executor, 0, x, other_x));
    assert_fails(aclSetInputTensorAddr(executor, 3, out, other_out), INVALID, "from 0 to 2");
    assert_ok(aclSetTensorAddr(executor, 3, out, other_out));
    assert_ok(aclnnQuantize(NULL, 0, executor, NULL));
    assert_ok(aclrtSynchronizeStream(NULL));
    assert_int_equal(device_byte(other_out), 5);
    assert_ok(aclDestroyAclOpExecutor(executor));
    assert_ok(aclrtFree(other_x));
    assert_ok(aclrtFree(other_out));
    free_step(&self);
}

static void a_launch_has_the_addresses_and_reads_the_data_later(void **state)
{
    (void)state;
    allow_findings();
    step self = new_step(1, 0, 6, 2);
    aclrtStream stream = new_stream();
    aclOpExecutor *executor = prepare(&self);
    assert_ok(aclSetAclOpExecutorRepeatable(executor));
    void *cache = self.blocks[CACHE], *later = new_halves(20);
    gate held;
    block_stream(&held, stream);
    assert_ok(
        aclrtMemcpyAsync(self.blocks[UPDATES], 2, later, 2, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
    assert_ok(aclnnInplaceQuantScatterV2(NULL, 0, executor, stream));
    assert_ok(aclSetOutputTensorAddr(executor, 0, self.tensors[CACHE], NULL));
    assert_ok(aclDestroyAclOpExecutor(executor));
    self.blocks[CACHE] = NULL;
    free_step(&self);
    open_gate(&held);
    assert_ok(aclrtDestroyStream(stream));
    assert_int_equal(device_byte(cache), 10);
    assert_ok(aclrtFree(cache));
    assert_ok(aclrtFree(later));
}

// Flushes subnormals and rounds upwards; on x86 it also traps on every exception.
static sa_fpenv hostile_control_word(void)
{
#if defined(__x86_64__)
    return (sa_fpenv){.sse = 0xC040, .x87 = 0xB7F};
#else
    return 1 << 24 | 1 << 22;
#endif
}

static void the_callers_control_word_does_not_matter(void **state)
{
    (void)state;
    step tie = new_step(1, 0, 5, 2), nan = new_step(1, 0, 0, 0),
         tiny = new_step(1, 0, 0, 0x1p-140F);
    // Here zero is code 0 and NaN is not, so a subnormal scale that is taken for zero shows.
    assert_ok(aclDestroyTensor(tiny.tensors[CACHE]));
    tiny.tensors[CACHE] =
        new_tensor(tiny.blocks[CACHE], ACL_FLOAT8_E5M2, 3, (int64_t[]){1, 1, WIDTH});
    sa_fpenv before = sa_fpenv_push();
    sa_fpenv_pop(hostile_control_word());
    run(prepare(&tie));
    run(prepare(&nan));
    run(prepare(&tiny));
    int rounding = fegetround();
    sa_fpenv_pop(before);
    assert_int_equal(rounding, FE_UPWARD);
    assert_int_equal(device_byte(tie.blocks[CACHE]), 2);
    assert_int_equal(device_byte(nan.blocks[CACHE]), 0);
    assert_int_equal(device_byte(tiny.blocks[CACHE]), 0);
    free_step(&tie);
    free_step(&nan);
    free_step(&tiny);
}

static void memory_is_flat_over_100000_steps(void **state)
{
    (void)state;
    step self = new_step(16, 3, 6, 2);
    size_t bytes = 0, objects = 0;
    for (int i = 0; i < 101000; i++) {
        run(prepare(&self));
        if (i == 1000) {
            bytes = mallinfo2().uordblks;
            objects = sa_object_live_count();
        }
    }
    assert_int_equal(sa_object_live_count(), objects);
    assert_in_range(mallinfo2().uordblks, 0, bytes + 50000); // Under one byte for each step.
    free_step(&self);
}

static long peak_kibibytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void a_cache_above_4_gib_needs_no_memory_of_its_size(void **state)
{
    (void)state;
    const int64_t length = (INT64_C(1) << 32) / WIDTH + 2;
    step self = new_step(length, length - 1, 6, 2);
    long before = peak_kibibytes();
    run(prepare(&self));
    assert_in_range(peak_kibibytes() - before, 0, 16 << 10);
    const uint8_t *cache = self.blocks[CACHE];
    assert_int_equal(device_byte(cache + length * WIDTH - 1), 3);
    assert_int_equal(device_byte(cache + (length - 1) * WIDTH - 1), 0);
    assert_int_equal(device_byte(cache + WIDTH), 0);
    free_step(&self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(a_cache_above_4_gib_needs_no_memory_of_its_size),
        device_test(a_launch_spends_its_executor),
        device_test(a_failed_launch_spends_it_too),
        device_test(a_view_must_lie_in_a_live_device_block),
        device_test(an_in_place_tensor_has_three_numbers),
        device_test(a_separate_output_comes_after_the_inputs),
        device_test(a_launch_has_the_addresses_and_reads_the_data_later),
        device_test(the_callers_control_word_does_not_matter),
        device_test(memory_is_flat_over_100000_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
