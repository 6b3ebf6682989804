// Ends, forks or unloads at an awkward moment, named by its argument. It loads the library itself.
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl/acl.h"

enum { SIZE = 32 << 20 };

static void *library, *block;

#define LOOK_UP(name) ((__typeof__(&(name)))dlsym(library, #name))
#define CALL(name, ...) LOOK_UP(name)(__VA_ARGS__)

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

static int exit_with_work_queued(void)
{
    aclError status = queue_work();
    status |= CALL(aclrtSubscribeReport, 1, NULL);
    status |= CALL(aclrtLaunchCallback, never_taken, NULL, ACL_CALLBACK_BLOCK, NULL);
    for (int i = 0; i < 50000; i++) // Minutes of work, were it not dropped.
        status |= CALL(aclrtMemsetAsync, block, SIZE, i, SIZE, NULL);
    return status;
}

// Runs after the library's own exit handler, as a static destructor does.
static void wait_late(void)
{
    uint8_t last = 0;
    aclError status = CALL(aclrtSynchronizeStream, NULL);
    status |= CALL(aclrtMemcpy, &last, 1, block, 1, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("status=%d last=%d\n", status | CALL(aclrtFree, block), last);
}

static int wait_in_an_exit_handler(void)
{
    atexit(wait_late);
    return queue_work();
}

static void exit_now(int signal)
{
    (void)signal;
    exit(0); // NOLINT(bugprone-signal-handler): programs do this, and it must end them.
}

static int exit_in_a_signal_handler(void)
{
    aclError status = queue_work();
    // A signal that came inside dlsym could leave the loader's lock held.
    __typeof__(&aclrtMemsetAsync) fill = LOOK_UP(aclrtMemsetAsync);
    __typeof__(&aclrtSynchronizeStream) synchronize = LOOK_UP(aclrtSynchronizeStream);
    signal(SIGALRM, exit_now);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50000}, NULL);
    while (status == ACL_SUCCESS)
        status = fill(block, SIZE, 0, 1, NULL) | synchronize(NULL);
    return status;
}

static void *take_callbacks(void *unused)
{
    for (;; pthread_testcancel())
        CALL(aclrtProcessReport, -1);
    return unused;
}

static int cancel_the_callback_thread(void)
{
    pthread_t thread;
    aclError status = queue_work() | pthread_create(&thread, NULL, take_callbacks, NULL);
    status |= CALL(aclrtSubscribeReport, thread, NULL);
    usleep(20000);
    status |= pthread_cancel(thread) | pthread_join(thread, NULL);
    status |= CALL(aclrtUnSubscribeReport, thread, NULL);
    return status | CALL(aclrtFree, block) | CALL(aclrtResetDevice, 0);
}

static int reuse_memory_under_a_limit(void)
{
    const size_t limit = 1 << 30;
    size_t available, total;
    aclError status =
        setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) | CALL(aclrtSetDevice, 0);
    status |= CALL(aclrtGetMemInfo, ACL_HBM_MEM, &available, &total);
    for (size_t i = 0; i < 20 && status == ACL_SUCCESS; i++)
        status =
            CALL(aclrtMalloc, &block, available / 10 * 9 + (i << 20), ACL_MEM_MALLOC_HUGE_FIRST) ||
            CALL(aclrtFree, block);
    return status || total > limit;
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

static int fork_early(void)
{
    return CALL(aclrtSetDevice, 0) || fork_and_call();
}

static int fork_late(void)
{
    return queue_work() || fork_and_call() || CALL(aclrtSynchronizeDevice, );
}

static int reopen(void)
{
    if (queue_work() || dlclose(library))
        return 1;
    library = dlopen("libnnopbase.so", RTLD_NOW);
    return CALL(aclrtSynchronizeDevice, ) || CALL(aclrtFree, block);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } scenarios[] = {{"exit", exit_with_work_queued},
                     {"late-wait", wait_in_an_exit_handler},
                     {"signal", exit_in_a_signal_handler},
                     {"cancel", cancel_the_callback_thread},
                     {"limit", reuse_memory_under_a_limit},
                     {"early-fork", fork_early},
                     {"fork", fork_late},
                     {"dlclose", reopen}};
    library = dlopen("libascendcl.so", RTLD_NOW);
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios && argc == 2 && library; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            return scenarios[i].run() != 0;
    return 2;
}
