#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mistakes.h"

aclrtStream stream;
acldvppChannelDesc *dvpp_channel;

static struct {
    void *address;
    aclError (*release)(void *);
} blocks[32];
static size_t block_count;

void note_status(aclError status)
{
    if (status != ACL_SUCCESS)
        printf("status %d\n", status);
}

void *device_block(size_t size)
{
    TRY(aclrtMalloc(&blocks[block_count].address, size, ACL_MEM_MALLOC_HUGE_FIRST));
    blocks[block_count].release = aclrtFree;
    return blocks[block_count++].address;
}

void *device_copy(const void *data, size_t size)
{
    void *block = device_block(size);
    TRY(aclrtMemcpy(block, size, data, size, ACL_MEMCPY_HOST_TO_DEVICE));
    return block;
}

void *dvpp_block(size_t size)
{
    TRY(acldvppMalloc(&blocks[block_count].address, size));
    blocks[block_count].release = acldvppFree;
    return blocks[block_count++].address;
}

static const mistake *find(const char *name)
{
    const mistake *lists[] = {runtime_mistakes, operator_mistakes, picture_mistakes};
    for (size_t i = 0; i < 3; i++)
        for (const mistake *each = lists[i]; each->name; each++)
            if (strcmp(each->name, name) == 0)
                return each;
    return NULL;
}

int main(int argc, char **argv)
{
    const mistake *chosen = argc == 3 ? find(argv[1]) : NULL;
    if (!chosen)
        return 2;
    TRY(aclInit(NULL));
    TRY(aclrtSetDevice(0));
    TRY(aclrtCreateStream(&stream));
    chosen->program(strcmp(argv[2], "wrong") == 0);
    TRY(aclrtSynchronizeDevice());
    if (dvpp_channel) {
        TRY(acldvppDestroyChannel(dvpp_channel));
        TRY(acldvppDestroyChannelDesc(dvpp_channel));
    }
    for (size_t i = 0; i < block_count; i++)
        TRY(blocks[i].release(blocks[i].address));
    TRY(aclFinalize());
    return 0;
}
