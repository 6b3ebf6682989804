#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "acl/ops/acl_dvpp.h"
#include "mistakes.h"

enum { SIZE = 4096 };

static void *allocate_on_worker(void *context)
{
    if (context)
        TRY(aclrtSetCurrentContext(context));
    void *block = NULL;
    TRY(aclrtMalloc(&block, SIZE, ACL_MEM_MALLOC_HUGE_FIRST));
    if (block)
        TRY(aclrtFree(block));
    return NULL;
}

static void worker_without_context(bool wrong)
{
    aclrtContext context;
    TRY(aclrtGetCurrentContext(&context));
    pthread_t worker;
    pthread_create(&worker, NULL, allocate_on_worker, wrong ? NULL : context);
    pthread_join(worker, NULL);
}

static void pinned_freed_early(bool wrong)
{
    void *pinned;
    TRY(aclrtMallocHost(&pinned, SIZE));
    TRY(aclrtMemcpyAsync(device_block(SIZE), SIZE, pinned, SIZE, ACL_MEMCPY_HOST_TO_DEVICE,
                         stream));
    if (!wrong)
        TRY(aclrtSynchronizeStream(stream));
    TRY(aclrtFreeHost(pinned));
}

static void wrong_copy_kind(bool wrong)
{
    aclrtMemcpyKind kind = wrong ? ACL_MEMCPY_DEVICE_TO_HOST : ACL_MEMCPY_DEVICE_TO_DEVICE;
    TRY(aclrtMemcpyAsync(device_block(SIZE), SIZE, device_block(SIZE), SIZE, kind, stream));
}

static void read_in_a_loop(bool wrong)
{
    char *block = device_block(SIZE), byte;
    for (int i = 0; i < 3; i++) {
        TRY(aclrtMemsetAsync(block, SIZE, i, SIZE, stream));
        usleep(2000); // The work is over by now, but nothing says so.
        if (!wrong)
            TRY(aclrtSynchronizeStream(stream));
        TRY(aclrtMemcpy(&byte, 1, block + 7, 1, ACL_MEMCPY_DEVICE_TO_HOST));
    }
}

static void two_streams(bool wrong)
{
    char *block = device_block(SIZE);
    TRY(aclrtMemsetAsync(block, SIZE, 1, SIZE / 2 + wrong, stream));
    TRY(aclrtMemsetAsync(block + SIZE / 2, SIZE / 2, 2, SIZE / 2, NULL));
}

static void store_to_device(bool wrong)
{
    volatile char *block = device_block(SIZE);
    puts("before");
    if (wrong)
        block[100] = 1;
    else
        TRY(aclrtMemset((char *)block + 100, 1, 1, 1));
}

static void memcpy_from_device(bool wrong)
{
    static volatile size_t size = SIZE;
    static char host[SIZE];
    if (wrong)
        memcpy(host, device_block(SIZE), size);
}

static void use_freed_block(bool wrong)
{
    void *block;
    TRY(aclrtMalloc(&block, SIZE, ACL_MEM_MALLOC_HUGE_FIRST));
    if (wrong)
        TRY(aclrtFree(block));
    TRY(aclrtMemset(block, SIZE, 0, SIZE));
    TRY(aclrtFree(block));
}

static void use_destroyed_event(bool wrong)
{
    aclrtEvent event;
    TRY(aclrtCreateEvent(&event));
    TRY(aclrtDestroyEvent(event));
    if (wrong)
        TRY(aclrtRecordEvent(event, stream));
}

static void wrong_free_function(bool wrong)
{
    void *pinned;
    TRY(aclrtMallocHost(&pinned, SIZE));
    if (wrong)
        TRY(aclrtFree(pinned));
    TRY(aclrtFreeHost(pinned));
}

static void dvpp_block_to_plain_free(bool wrong)
{
    void *block;
    TRY(acldvppMalloc(&block, SIZE));
    TRY(wrong ? aclrtFree(block) : acldvppFree(block));
}

static void *kept_until_exit;

static void free_at_exit(void)
{
    TRY(aclrtFree(kept_until_exit));
}

static void leak(bool wrong)
{
    TRY(aclrtMalloc(&kept_until_exit, SIZE, ACL_MEM_MALLOC_HUGE_FIRST));
    if (wrong)
        return;
    // The handler would come too late after the aclFinalize in main.
    TRY(aclrtDestroyStream(stream));
    atexit(free_at_exit);
    exit(0);
}

static void read_block(void *block)
{
    char byte;
    TRY(aclrtMemcpy(&byte, 1, block, 1, ACL_MEMCPY_DEVICE_TO_HOST));
}

// Only a blocking callback keeps the next round's work away from the buffer that it reads.
static void callback_reads_reused_buffer(bool wrong)
{
    void *block = device_block(SIZE);
    TRY(aclrtSubscribeReport((uint64_t)pthread_self(), stream));
    for (int round = 0; round < 2; round++) {
        TRY(aclrtMemsetAsync(block, SIZE, round, SIZE, stream));
        TRY(aclrtLaunchCallback(read_block, block,
                                wrong ? ACL_CALLBACK_NO_BLOCK : ACL_CALLBACK_BLOCK, stream));
    }
    for (int round = 0; round < 2; round++)
        TRY(aclrtProcessReport(-1));
}

static void exit_with_seven(int signal)
{
    (void)signal;
    _exit(7);
}

// Here `wrong` only says that the program has no handler of its own.
static void foreign_fault(bool wrong)
{
    signal(SIGSEGV, wrong ? SIG_DFL : exit_with_seven);
    device_block(SIZE);
    volatile char *page = mmap(NULL, SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *page = 1;
}

const mistake runtime_mistakes[] = {
    {"worker_without_context", worker_without_context},
    {"pinned_freed_early", pinned_freed_early},
    {"wrong_copy_kind", wrong_copy_kind},
    {"read_in_a_loop", read_in_a_loop},
    {"two_streams", two_streams},
    {"store_to_device", store_to_device},
    {"memcpy_from_device", memcpy_from_device},
    {"use_freed_block", use_freed_block},
    {"use_destroyed_event", use_destroyed_event},
    {"wrong_free_function", wrong_free_function},
    {"dvpp_block_to_plain_free", dvpp_block_to_plain_free},
    {"leak", leak},
    {"callback_reads_reused_buffer", callback_reads_reused_buffer},
    {"foreign_fault", foreign_fault},
    {NULL, NULL},
};
