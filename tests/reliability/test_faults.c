// Fails each allocation, mapping and thread start in turn, through atc and every leg of a journey.
// Each fault gets a new process, so that what the library sets up only once is failed too.
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/object.h"
#include "journey.h"
#include "support.h"

enum { SURVIVED = 0, NOT_REACHED = 3, SILENT_DAMAGE, UNUSABLE_AFTER, LEAKED, OUTPUT_CHANGED };

static atomic_long countdown; // The request that takes it to 0 fails.

#define UNSANITISED __attribute__((no_sanitize("address", "undefined")))

UNSANITISED static bool fails_now(void)
{
    if (countdown <= 0 || --countdown != 0)
        return false;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker and the C library choose these names.
void *__libc_malloc(size_t size);
void *__interceptor_malloc(size_t size) __attribute__((weak));

// malloc is replaced rather than wrapped, to reach libjpeg, libpng, zlib and the C library too.
UNSANITISED void *malloc(size_t size)
{
    if (fails_now())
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

static aclError whole_journey(void)
{
    journey trip = {0};
    aclError status = begin_journey(&trip);
    for (size_t leg = 0; leg < LEG_COUNT && status == ACL_SUCCESS; leg++)
        status = travel(&trip, leg, 100);
    end_journey(&trip);
    return status;
}

// A fault may be absorbed, as when the pool has one thread less; the result must then be right.
static int journey_with_fault(long number)
{
    countdown = number;
    aclError status = whole_journey();
    if (atomic_exchange(&countdown, 0) > 0)
        return status == ACL_SUCCESS ? NOT_REACHED : UNUSABLE_AFTER;
    if (status == WRONG_RESULT || (status != ACL_SUCCESS && !aclGetRecentErrMsg()))
        return SILENT_DAMAGE;
    if (whole_journey() != ACL_SUCCESS)
        return UNUSABLE_AFTER;
    return sa_object_live_count() == 0 ? SURVIVED : LEAKED;
}

static int atc_with_fault(long number)
{
    struct stat before, after;
    stat(MODEL_FILE, &before);
    countdown = number;
    int status = convert_model();
    if (atomic_exchange(&countdown, 0) > 0)
        return status == 0 ? NOT_REACHED : UNUSABLE_AFTER;
    stat(MODEL_FILE, &after);
    if (after.st_size != before.st_size || (status != 0 && after.st_ino != before.st_ino))
        return OUTPUT_CHANGED;
    if (convert_model() != 0)
        return UNUSABLE_AFTER;
    return sa_object_live_count() == 0 ? SURVIVED : LEAKED;
}

// Under ASan, the child's exit also looks for leaked memory.
static int in_child(int (*attempt)(long), long number, FILE *log)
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

static void fail_each_in_turn(int (*attempt)(long), const char *what)
{
    long number = 0;
    for (int verdict = SURVIVED; verdict != NOT_REACHED;) {
        FILE *log = tmpfile();
        verdict = in_child(attempt, ++number, log);
        bool bad = verdict != SURVIVED && verdict != NOT_REACHED;
        rewind(log);
        for (int c; bad && (c = getc(log)) != EOF;)
            putc(c, stderr);
        fclose(log);
        if (bad)
            fail_msg("%s, fault %ld: verdict %d", what, number, verdict);
    }
    print_message("%s: %ld faults\n", what, number - 1);
    assert_true(number > 10);
}

static void atc_survives_each_fault(void **state)
{
    (void)state;
    // Nothing is converted in this process, whose children must find the library unused.
    assert_int_equal(in_child(atc_with_fault, 1L << 40, stdout), NOT_REACHED);
    fail_each_in_turn(atc_with_fault, "atc");
}

static void the_library_survives_each_fault(void **state)
{
    (void)state;
    fail_each_in_turn(journey_with_fault, "the library");
}

// A finding would turn the child's exit status into 66.
static void checked_mode_survives_each_fault_and_reports_nothing(void **state)
{
    (void)state;
    setenv("SOFTACL_CHECK", "1", 1);
    fail_each_in_turn(journey_with_fault, "checked mode");
}

int main(void)
{
    setenv("SOFTACL_THREADS", "3", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(atc_survives_each_fault),
        cmocka_unit_test(the_library_survives_each_fault),
        cmocka_unit_test(checked_mode_survives_each_fault_and_reports_nothing),
    };
    enter_workshop();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    leave_workshop();
    return failures;
}
