// growth KIND COUNT: does COUNT of something, and prints the seconds and the peak KiB that it took.
// growth model PATH: the same for loading a model.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_quant_scatter_v2.h"

#define MUST(call) ((call) == ACL_SUCCESS ? (void)0 : exit(1))

static void *new_block(size_t size)
{
    void *block;
    MUST(aclrtMalloc(&block, size, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclrtMemset(block, size, 0, size));
    return block;
}

static void live_blocks(size_t count, void **handles)
{
    for (size_t i = 0; i < count; i++)
        handles[i] = new_block(256);
    for (size_t i = 0; i < count; i++)
        MUST(aclrtFree(handles[i]));
}

static void busy_streams(size_t count, void **handles)
{
    char *block = new_block(count);
    for (size_t i = 0; i < count; i++) {
        MUST(aclrtCreateStream(&handles[i]));
        MUST(aclrtMemsetAsync(block + i, 1, 1, 1, handles[i]));
    }
    MUST(aclrtSynchronizeDevice());
    for (size_t i = 0; i < count; i++)
        MUST(aclrtDestroyStream(handles[i]));
    MUST(aclrtFree(block));
}

static void never_called(void *unused)
{
    (void)unused;
    abort();
}

// A callback that nobody takes holds the stream, so all the tasks are in the queue at once.
static void queued_tasks(size_t count, void **handles)
{
    (void)handles;
    void *block = new_block(64);
    MUST(aclrtSubscribeReport(1, NULL));
    MUST(aclrtLaunchCallback(never_called, NULL, ACL_CALLBACK_BLOCK, NULL));
    for (size_t i = 0; i < count; i++)
        MUST(aclrtMemsetAsync(block, 64, 1, 64, NULL));
    MUST(aclrtUnSubscribeReport(1, NULL));
    MUST(aclrtSynchronizeStream(NULL));
    MUST(aclrtFree(block));
}

// Each step waits only for the one before it, so the stream is never known to be idle.
static void decode_steps(size_t count, void **handles)
{
    enum { HEADS = 2, LENGTH = 1000, WIDTH = 64 };
    const int64_t cache[] = {1, HEADS, LENGTH, WIDTH}, token[] = {1, HEADS, 1, WIDTH};
    char *memory[] = {new_block(HEADS * LENGTH * WIDTH), new_block(8), new_block(1024)};
    aclTensor *tensors[] = {
        aclCreateTensor(cache, 4, ACL_INT8, NULL, 0, ACL_FORMAT_ND, NULL, 0, memory[0]),
        aclCreateTensor(token, 4, ACL_FLOAT16, NULL, 0, ACL_FORMAT_ND, NULL, 0, memory[2]),
        aclCreateTensor(token + 3, 1, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, NULL, 0, memory[2]),
        aclCreateTensor(token, 1, ACL_INT32, NULL, 0, ACL_FORMAT_ND, NULL, 0, memory[1]),
        aclCreateTensor(token, 1, ACL_INT32, NULL, 1, ACL_FORMAT_ND, NULL, 0, memory[1])};
    MUST(aclrtMemset(memory[2], 1024, 0x3c, 1024));
    MUST(aclrtCreateEvent(&handles[0]) | aclrtCreateEvent(&handles[1]));
    for (size_t step = 0; step < count; step++) {
        size_t turn = step % 2;
        int32_t position = (int32_t)(step % LENGTH);
        uint64_t size;
        aclOpExecutor *executor;
        MUST(aclrtSynchronizeEvent(handles[turn]));
        MUST(aclrtMemcpy(memory[1] + 4 * turn, 4, &position, 4, ACL_MEMCPY_HOST_TO_DEVICE));
        MUST(aclnnInplaceQuantScatterV2GetWorkspaceSize(tensors[0], tensors[3 + turn], tensors[1],
                                                        tensors[2], NULL, -2, -1, 1, "rint", &size,
                                                        &executor));
        MUST(aclnnInplaceQuantScatterV2(NULL, 0, executor, NULL));
        MUST(aclrtRecordEvent(handles[turn], NULL));
    }
    MUST(aclrtSynchronizeStream(NULL));
    MUST(aclrtFree(memory[0]) | aclrtFree(memory[1]) | aclrtFree(memory[2]));
}

static const char *model_path;

static void loaded_model(size_t count, void **handles)
{
    (void)count, (void)handles;
    uint32_t id;
    MUST(aclmdlLoadFromFile(model_path, &id));
    MUST(aclmdlUnload(id));
}

// The high-water mark of this program alone; getrusage's includes the process that forked it.
static long peak_kib(void)
{
    char line[128];
    long peak = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            peak = strtol(line + 6, NULL, 10);
    fclose(status);
    return peak;
}

static double seconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*work)(size_t, void **);
    } kinds[] = {{"blocks", live_blocks},
                 {"streams", busy_streams},
                 {"tasks", queued_tasks},
                 {"steps", decode_steps},
                 {"model", loaded_model}};
    for (size_t i = 0; argc == 3 && i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(argv[1], kinds[i].name) != 0)
            continue;
        model_path = argv[2];
        size_t count = strtoul(argv[2], NULL, 10);
        void **handles = calloc(count + 2, sizeof *handles);
        MUST(aclInit(NULL) | aclrtSetDevice(0));
        long before = peak_kib();
        double began = seconds();
        kinds[i].work(count, handles);
        printf("%.6f %ld\n", seconds() - began, peak_kib() - before);
        free(handles);
        return 0;
    }
    return 2;
}
