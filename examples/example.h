// What the C examples need. They end at the first failure, so they need no clean-up on the way.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "acl/acl.h"

// softacl has already logged the cause, so the call and its place are enough.
#define CHECK(call) require((call) == ACL_SUCCESS, #call, __FILE__, __LINE__)
#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)

static inline void require(int holds, const char *what, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
        exit(EXIT_FAILURE);
    }
}

static inline double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    return file;
}

static inline void *host_memory(size_t size)
{
    void *memory;
    CHECK(aclrtMallocHost(&memory, size));
    return memory;
}

static inline void *device_memory(size_t size)
{
    void *memory;
    CHECK(aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
    return memory;
}

static inline void *copy_to_device(const void *host, size_t size)
{
    void *memory = device_memory(size);
    CHECK(aclrtMemcpy(memory, size, host, size, ACL_MEMCPY_HOST_TO_DEVICE));
    return memory;
}

static inline void *copy_to_host(const void *device, size_t size)
{
    void *memory = host_memory(size);
    CHECK(aclrtMemcpy(memory, size, device, size, ACL_MEMCPY_DEVICE_TO_HOST));
    return memory;
}
