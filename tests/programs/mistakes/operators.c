#include <pthread.h>
#include <stdlib.h>

#include "aclnnop/aclnn_ops_nn.h"
#include "mistakes.h"

enum { BATCHES = 3, LENGTH = 4096, WIDTH = 32, TOKENS = 4, ROWS = 2 };
enum { CACHE_BYTES = BATCHES * LENGTH * WIDTH, UPDATE_BYTES = ROWS * TOKENS * WIDTH * 2 };

static aclTensor *tensor(void *data, aclDataType type, size_t rank, const int64_t *dims)
{
    return aclCreateTensor(dims, rank, type, NULL, 0, ACL_FORMAT_ND, NULL, 0, data);
}

static void *zeros(size_t size)
{
    void *block = device_block(size);
    TRY(aclrtMemset(block, size, 0, size));
    return block;
}

// The bytes give a float of about 0.75.
static void *scales(size_t size)
{
    void *block = device_block(size);
    TRY(aclrtMemset(block, size, 0x3f, size));
    return block;
}

// `targets` holds a batch and a start for each of the two rows.
static void scatter(void *cache, void *updates, const int32_t *targets, aclrtStream queue)
{
    void *indices = device_copy(targets, ROWS * 2 * sizeof *targets);
    aclTensor *tensors[] = {
        tensor(cache, ACL_INT8, 3, (int64_t[]){BATCHES, LENGTH, WIDTH}),
        tensor(indices, ACL_INT32, 2, (int64_t[]){ROWS, 2}),
        tensor(updates, ACL_FLOAT16, 3, (int64_t[]){ROWS, TOKENS, WIDTH}),
        tensor(scales(WIDTH * sizeof(float)), ACL_FLOAT, 1, (int64_t[]){WIDTH}),
    };
    uint64_t size;
    aclOpExecutor *executor;
    TRY(aclnnInplaceQuantScatterV2GetWorkspaceSize(tensors[0], tensors[1], tensors[2], tensors[3],
                                                   NULL, -2, -1, 1, "rint", &size, &executor));
    TRY(aclnnInplaceQuantScatterV2(NULL, 0, executor, queue));
    for (size_t i = 0; i < 4; i++)
        TRY(aclDestroyTensor(tensors[i]));
}

static void scatter_past_the_end(bool wrong)
{
    scatter(device_block(CACHE_BYTES), zeros(UPDATE_BYTES),
            (int32_t[]){0, 0, 1, wrong ? LENGTH : LENGTH - TOKENS}, stream);
}

static void overlapping_rows(bool wrong)
{
    scatter(device_block(CACHE_BYTES), zeros(UPDATE_BYTES), (int32_t[]){2, 12, 2, wrong ? 10 : 8},
            stream);
}

static void updates_inside_the_cache(bool wrong)
{
    char *cache = zeros(CACHE_BYTES);
    scatter(cache, wrong ? cache : cache + 1024, (int32_t[]){0, 0, 1, 0}, stream);
}

static void unwritten_updates(bool wrong)
{
    void *staging = device_block(UPDATE_BYTES), *updates = zeros(UPDATE_BYTES);
    TRY(aclrtMemset(staging, UPDATE_BYTES, 0, wrong ? UPDATE_BYTES / 2 : UPDATE_BYTES));
    TRY(aclrtMemcpy(updates, UPDATE_BYTES, staging, UPDATE_BYTES, ACL_MEMCPY_DEVICE_TO_DEVICE));
    scatter(device_block(CACHE_BYTES), updates, (int32_t[]){0, 0, 1, 0}, stream);
}

static void streams_share_cache_rows(bool wrong)
{
    void *cache = device_block(CACHE_BYTES), *updates = zeros(UPDATE_BYTES);
    scatter(cache, updates, (int32_t[]){0, 0, 2, 0}, stream);
    scatter(cache, updates, (int32_t[]){1, 0, 0, wrong ? TOKENS - 1 : TOKENS}, NULL);
}

// The scatter's rows are not known yet when the cache is read, nor when the program exits.
static void read_cache_and_exit(bool wrong)
{
    char *cache = device_block(CACHE_BYTES), row[WIDTH];
    TRY(aclrtMemsetAsync(device_block(8 << 20), 8 << 20, 1, 8 << 20, stream));
    scatter(cache, zeros(UPDATE_BYTES), (int32_t[]){0, 1, 1, 0}, stream);
    TRY(aclrtMemcpy(row, WIDTH, wrong ? cache + WIDTH : cache, WIDTH, ACL_MEMCPY_DEVICE_TO_HOST));
    if (wrong)
        exit(0);
}

// The right copy has more pieces than checked mode follows, so it counts as writing its whole
// reach.
static void input_copied_in_pieces(bool wrong)
{
    enum { MANY = (1 << 20) + 1 };
    static const char host[MANY];
    void *updates = device_block(MANY);
    TRY(aclrtMemcpy2d(updates, 1, host, 1, 1, wrong ? 8 : MANY, ACL_MEMCPY_HOST_TO_DEVICE));
    scatter(device_block(CACHE_BYTES), updates, (int32_t[]){0, 0, 1, 0}, stream);
}

static void executor_launched_twice(bool wrong)
{
    char *memory = scales(64);
    aclTensor *x = tensor(memory, ACL_FLOAT, 1, (int64_t[]){1});
    aclTensor *out = tensor(memory + 32, ACL_INT8, 1, (int64_t[]){1});
    uint64_t size;
    aclOpExecutor *executor;
    TRY(aclnnQuantizeGetWorkspaceSize(x, x, NULL, ACL_INT8, 0, out, &size, &executor));
    if (!wrong)
        TRY(aclSetAclOpExecutorRepeatable(executor));
    for (int launch = 0; launch < 2; launch++)
        TRY(aclnnQuantize(NULL, 0, executor, stream));
    if (!wrong)
        TRY(aclDestroyAclOpExecutor(executor));
    TRY(aclDestroyTensor(x) | aclDestroyTensor(out));
}

static void fill_updates(void *updates)
{
    TRY(aclrtMemset(updates, UPDATE_BYTES, 0, UPDATE_BYTES));
}

static void callback_fills_input(bool wrong)
{
    void *updates = device_block(UPDATE_BYTES);
    TRY(aclrtSubscribeReport((uint64_t)pthread_self(), stream));
    TRY(aclrtLaunchCallback(fill_updates, updates,
                            wrong ? ACL_CALLBACK_NO_BLOCK : ACL_CALLBACK_BLOCK, stream));
    scatter(device_block(CACHE_BYTES), updates, (int32_t[]){0, 0, 1, 0}, stream);
    TRY(aclrtProcessReport(-1));
}

const mistake operator_mistakes[] = {
    {"scatter_past_the_end", scatter_past_the_end},
    {"overlapping_rows", overlapping_rows},
    {"updates_inside_the_cache", updates_inside_the_cache},
    {"unwritten_updates", unwritten_updates},
    {"streams_share_cache_rows", streams_share_cache_rows},
    {"read_cache_and_exit", read_cache_and_exit},
    {"input_copied_in_pieces", input_copied_in_pieces},
    {"executor_launched_twice", executor_launched_twice},
    {"callback_fills_input", callback_fills_input},
    {NULL, NULL},
};
