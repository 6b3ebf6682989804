// Ends, forks or unloads at an awkward moment, named by its argument. It loads the library itself.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl/acl.h"

enum { SIZE = 32 << 20 };

static void *library, *block;

#define CALL(name, ...) ((__typeof__(&(name)))dlsym(library, #name))(__VA_ARGS__)

static void never_taken(void *unused)
{
    (void)unused;
    abort();
}

static aclError queue_work(void)
{
    aclError status = CALL(aclrtSetDevice, 0);
    status |= CALL(aclrtMalloc, &block, SIZE, ACL_MEM_MALLOC_HUGE_FIRST);
    for (int i = 0; i < 5; i++)
        status |= CALL(aclrtMemsetAsync, block, SIZE, i, SIZE, NULL);
    return status;
}

// Runs after the library's own exit handler, as a static destructor does.
static void clean_up_late(void)
{
    aclError status = CALL(aclrtMemsetAsync, block, SIZE, 0, 1, NULL);
    status |= CALL(aclrtSynchronizeStream, NULL);
    printf("late=%d\n", status | CALL(aclrtFree, block));
}

static aclError exit_with_work_queued(void)
{
    atexit(clean_up_late);
    aclError status = queue_work();
    status |= CALL(aclrtSubscribeReport, 1, NULL);
    status |= CALL(aclrtLaunchCallback, never_taken, NULL, ACL_CALLBACK_BLOCK, NULL);
    for (int i = 0; i < 50000; i++) // Minutes of work, were it not dropped.
        status |= CALL(aclrtMemsetAsync, block, SIZE, i, SIZE, NULL);
    return status;
}

static int fork_and_call(void)
{
    pid_t child = fork();
    if (child == 0) {
        printf("child=%d\n", CALL(aclrtSetDevice, 0));
        exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

int main(int argc, char **argv)
{
    library = dlopen("libascendcl.so", RTLD_NOW);
    if (argc != 2 || !library)
        return 2;
    if (strcmp(argv[1], "exit") == 0)
        return exit_with_work_queued() != 0;
    if (strcmp(argv[1], "early-fork") == 0)
        return CALL(aclrtSetDevice, 0) || fork_and_call();
    if (strcmp(argv[1], "fork") == 0)
        return queue_work() || fork_and_call() || CALL(aclrtSynchronizeDevice, );
    if (queue_work() || dlclose(library))
        return 1;
    library = dlopen("libnnopbase.so", RTLD_NOW);
    return CALL(aclrtSynchronizeDevice, ) || CALL(aclrtFree, block);
}
