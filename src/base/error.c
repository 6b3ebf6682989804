#include "base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/resource.h"
#include "base/text.h"

enum { KEPT_MESSAGES = 16, LINE_SIZE = SA_MESSAGE_SIZE + 128 };

// A ring of one thread's newest messages, made at its first failure.
typedef struct recent {
    char lines[KEPT_MESSAGES][LINE_SIZE];
    unsigned next;
    unsigned count;
    char joined[KEPT_MESSAGES * LINE_SIZE]; // What aclGetRecentErrMsg last returned.
} recent;

static SA_HOT_THREAD_LOCAL sa_capture *capturing;
static pthread_key_t recent_key;
static bool have_key;

static void create_key(void)
{
    have_key = pthread_key_create(&recent_key, sa_free) == 0;
}

// NULL if there is no memory; the message is then only logged.
static recent *recent_of_thread(bool create)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    if (!have_key)
        return NULL;
    recent *ring = pthread_getspecific(recent_key);
    if (ring || !create)
        return ring;
    ring = sa_calloc(1, sizeof *ring);
    if (ring && pthread_setspecific(recent_key, ring) != 0) {
        sa_free(ring);
        return NULL;
    }
    return ring;
}

static void remember(const char *message, bool may_allocate)
{
    recent *ring = recent_of_thread(may_allocate);
    if (!ring)
        return;
    const char *name = sa_call_current().name;
    snprintf(ring->lines[ring->next], LINE_SIZE, "%s: %s", name ? name : "softacl", message);
    ring->next = (ring->next + 1) % KEPT_MESSAGES;
    if (ring->count < KEPT_MESSAGES)
        ring->count++;
}

SA_PRINTF(3, 0)
static void report(aclLogLevel level, bool may_allocate, const char *format, va_list arguments)
{
    char message[SA_MESSAGE_SIZE];
    sa_format_printable(message, sizeof message, format, arguments);
    if (!capturing) {
        remember(message, may_allocate);
        sa_log(level, "%s", message);
    } else if (!capturing->message[0]) {
        memcpy(capturing->message, message, strlen(message) + 1);
    }
}

void sa_error_report(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(ACL_ERROR, true, format, arguments);
    va_end(arguments);
}

void sa_error_report_quietly(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(ACL_DEBUG, true, format, arguments);
    va_end(arguments);
}

void sa_error_report_without_allocating(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(ACL_ERROR, false, format, arguments);
    va_end(arguments);
}

void sa_capture_begin(sa_capture *capture)
{
    capture->message[0] = '\0';
    capture->outer = capturing;
    capturing = capture;
}

void sa_capture_end(sa_capture *capture)
{
    capturing = capture->outer;
}

// Has no SA_ENTER: it must also explain why a forked child is refused.
const char *aclGetRecentErrMsg(void)
{
    recent *ring = recent_of_thread(false);
    if (!ring || ring->count == 0)
        return NULL;
    char *end = ring->joined;
    for (unsigned age = 1; age <= ring->count; age++) {
        end = stpcpy(end, ring->lines[(ring->next + KEPT_MESSAGES - age) % KEPT_MESSAGES]);
        *end++ = '\n';
    }
    end[-1] = '\0';
    ring->count = 0;
    return ring->joined;
}
