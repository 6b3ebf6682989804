// model_lifetime SCENARIO MODEL: what happens around a model of one input and one output.
#include <acl/acl.h>
#include <dlfcn.h>
#include <fenv.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(call)                                            \
    do {                                                       \
        if ((call) != 0) {                                     \
            fprintf(stderr, "line %d has failed\n", __LINE__); \
            _exit(1);                                          \
        }                                                      \
    } while (0)

static uint32_t model;
static aclmdlDataset *inputs, *outputs;
static void *input, *output;
static sem_t running;

static aclmdlDataset *new_dataset(size_t size, void **out_memory)
{
    aclmdlDataset *dataset = aclmdlCreateDataset();
    CHECK(aclrtMalloc(out_memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclmdlAddDatasetBuffer(dataset, aclCreateDataBuffer(*out_memory, size)));
    return dataset;
}

static void load(const char *path)
{
    aclmdlDesc *desc = aclmdlCreateDesc();
    CHECK(aclrtSetDevice(0));
    CHECK(aclmdlLoadFromFile(path, &model));
    CHECK(aclmdlGetDesc(desc, model));
    inputs = new_dataset(aclmdlGetInputSizeByIndex(desc, 0), &input);
    outputs = new_dataset(aclmdlGetOutputSizeByIndex(desc, 0), &output);
}

static void *run_for_ever(void *unused)
{
    while (aclmdlExecute(model, inputs, outputs) == ACL_SUCCESS)
        sem_post(&running);
    pause();
    return unused;
}

static void run_too_late(void)
{
    aclError executed = aclmdlExecute(model, inputs, outputs);
    printf("execute=%d unload=%d\n", executed, aclmdlUnload(model));
}

static void exit_during_runs(const char *path)
{
    atexit(run_too_late);
    load(path);
    pthread_t thread;
    CHECK(sem_init(&running, 0, 0));
    for (int i = 0; i < 50; i++)
        CHECK(aclmdlExecuteAsync(model, inputs, outputs, NULL));
    CHECK(pthread_create(&thread, NULL, run_for_ever, NULL));
    CHECK(pthread_detach(thread));
    sem_wait(&running);
}

static void fork_after_a_load(const char *path)
{
    load(path);
    if (fork() == 0) {
        printf("child=%d\n", aclmdlExecute(model, inputs, outputs));
        fflush(stdout);
        _exit(0);
    }
    wait(NULL);
    CHECK(aclmdlExecute(model, inputs, outputs));
}

// The model divides 1 by its input.
static void keep_the_rounding_mode(const char *path)
{
    fesetround(FE_TOWARDZERO);
    feenableexcept(FE_DIVBYZERO);
    load(path);
    const float divisors[3] = {3, 0, 0x1p127F};
    uint32_t bits[3];
    CHECK(
        aclrtMemcpy(input, sizeof divisors, divisors, sizeof divisors, ACL_MEMCPY_HOST_TO_DEVICE));
    CHECK(aclmdlExecute(model, inputs, outputs));
    CHECK(aclrtMemcpy(bits, sizeof bits, output, sizeof bits, ACL_MEMCPY_DEVICE_TO_HOST));
    volatile float three = 3;
    printf("%08x %08x %08x own=%a\n", bits[0], bits[1], bits[2], 1 / three);
}

// The program is linked with a library that has ONNX Runtime's name and entry point.
static void keep_an_own_engine(const char *path)
{
    load(path);
    CHECK(aclmdlExecute(model, inputs, outputs));
    const char *(*own)(void);
    void *symbol = dlsym(RTLD_DEFAULT, "OrtGetApiBase");
    CHECK(symbol == NULL);
    memcpy(&own, &symbol, sizeof own);
    puts(own());
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(const char *path);
    } scenarios[] = {{"exit", exit_during_runs},
                     {"fork", fork_after_a_load},
                     {"rounding", keep_the_rounding_mode},
                     {"own", keep_an_own_engine}};
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios && argc == 3; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run(argv[2]);
            return 0;
        }
    }
    return 2;
}
