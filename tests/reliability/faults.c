#include "faults.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

static atomic_long countdown; // The request that takes it to 0 fails.

bool spares_other_libraries;

#define UNSANITISED __attribute__((no_sanitize("address", "undefined")))

UNSANITISED static bool fails_now(void)
{
    if (countdown <= 0 || --countdown != 0)
        return false;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker and the C library choose these names.
extern const char __executable_start[], etext[];
void *__libc_malloc(size_t size);
void *__interceptor_malloc(size_t size) __attribute__((weak));

// malloc is replaced rather than wrapped, to reach libjpeg, libpng, zlib and the C library too.
UNSANITISED void *malloc(size_t size)
{
    const char *caller = __builtin_return_address(0);
    if ((!spares_other_libraries || (caller >= __executable_start && caller < etext)) &&
        fails_now())
        return NULL;
    return __interceptor_malloc ? __interceptor_malloc(size) : __libc_malloc(size);
}

#define WRAP(type, name, failure, parameters, arguments)          \
    type __real_##name parameters;                                \
    type __wrap_##name parameters;                                \
    type __wrap_##name parameters                                 \
    {                                                             \
        return fails_now() ? (failure) : __real_##name arguments; \
    }
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *old, size_t size), (old, size))
WRAP(int, posix_memalign, ENOMEM, (void **out, size_t alignment, size_t size),
     (out, alignment, size))
WRAP(void *, mmap, MAP_FAILED,
     (void *at, size_t size, int access, int flags, int file, off_t offset),
     (at, size, access, flags, file, offset))
WRAP(int, pthread_create, EAGAIN,
     (pthread_t * thread, const pthread_attr_t *options, void *(*run)(void *), void *argument),
     (thread, options, run, argument))
// NOLINTEND(bugprone-reserved-identifier)

void arm_fault(long number)
{
    countdown = number;
}

bool fault_is_armed(void)
{
    return countdown > 0;
}

bool disarm_fault(void)
{
    return atomic_exchange(&countdown, 0) <= 0;
}

// Under ASan, the child's exit also looks for leaked memory.
static int in_child(fault_attempt *attempt, long number, FILE *log)
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        dup2(fileno(log), STDOUT_FILENO);
        dup2(fileno(log), STDERR_FILENO);
        alarm(60);
        exit(attempt(number));
    }
    int status;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

// A fault may stop checked mode, which then says so. Any other finding is false.
static bool has_false_finding(FILE *log)
{
    rewind(log);
    for (char line[1024]; fgets(line, sizeof line, log);)
        if (strstr(line, "check[") && !strstr(line, "check[incomplete]"))
            return true;
    return false;
}

static bool reaches_and_survives(fault_attempt *attempt, long number, const char *what)
{
    FILE *log = tmpfile();
    int verdict = in_child(attempt, number, log);
    bool bad = (verdict != SURVIVED && verdict != NOT_REACHED) || has_false_finding(log);
    rewind(log);
    for (int c; bad && (c = getc(log)) != EOF;)
        putc(c, stderr);
    fclose(log);
    if (bad)
        fail_msg("%s, fault %ld: verdict %d", what, number, verdict);
    return verdict == SURVIVED;
}

void attempt_without_fault(fault_attempt *attempt, const char *what)
{
    assert_false(reaches_and_survives(attempt, LONG_MAX, what));
}

void fail_each_in_turn(fault_attempt *attempt, const char *what)
{
    long faults = 0;
    while (reaches_and_survives(attempt, faults + 1, what))
        faults++;
    print_message("%s: %ld faults\n", what, faults);
    assert_true(faults > 10);
}
