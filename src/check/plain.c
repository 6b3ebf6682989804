#include "check/plain.h"

#include <errno.h>
#include <stdio.h>

#include "base/log.h"
#include "base/text.h"
#include "check/event_log.h"
#include "check/finding.h"
#include "check/stack.h"

enum { REMEMBERED_HANDLES = 1 << 14 };

typedef struct plain_event {
    sa_check_event event;
    sa_finding finding;
    char what[SA_MESSAGE_SIZE];
} plain_event;

// The calls that destroyed the latest objects. Capturing their stacks would cost too much.
static pthread_mutex_t closed_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    const void *handle;
    sa_call call;
} closed[REMEMBERED_HANDLES];
static size_t closed_count;

sa_call sa_check_current_call(void)
{
    sa_call call = sa_call_current();
    if (!call.stack && sa_check_on() && (call.stack = sa_stack_capture(call.site)))
        sa_call_swap(call);
    if (!call.name) // One of our commands has come in through tool_api.h.
        call.name = program_invocation_short_name;
    return call;
}

static void apply_plain(sa_check_event *event, bool complete)
{
    (void)complete;
    const plain_event *plain = (plain_event *)event;
    sa_finding_report(&plain->finding, "%s", plain->what);
}

// One call may break several limits. The messages' words identify a limit, while their numbers
// vary.
static uint64_t hash_words(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        if (*text < '0' || *text > '9')
            hash = (hash + (uint8_t)*text) * 0x100000001B3;
    return hash;
}

static void post_plain(sa_finding finding, const char *what)
{
    static const sa_object_type type = {.name = "event", .is_bookkeeping = true};
    plain_event *plain = sa_check_object_new(&type, sizeof *plain);
    if (!plain)
        return;
    plain->event.apply = apply_plain;
    plain->finding = finding;
    plain->finding.call = sa_check_current_call();
    plain->finding.variant = hash_words(what);
    snprintf(plain->what, sizeof plain->what, "%s", what);
    sa_event_log_append(&plain->event);
    sa_release(plain);
    sa_event_log_flush();
}

void sa_check_finding(sa_finding_kind kind, const char *rule, const char *format, ...)
{
    if (!sa_check_on())
        return;
    char what[SA_MESSAGE_SIZE];
    SA_FORMAT_ARGUMENTS(what, format);
    post_plain((sa_finding){kind, .rule = rule}, what);
}

void sa_check_note(sa_finding_kind kind, const char *rule, const char *format, ...)
{
    if (!sa_check_on())
        return;
    char what[SA_MESSAGE_SIZE];
    SA_FORMAT_ARGUMENTS(what, format);
    post_plain((sa_finding){kind, .is_note = true, .rule = rule}, what);
}

static void report_chip_limit(const char *what)
{
    if (!sa_check_on())
        sa_log(ACL_WARNING, "chip-limit: %s", what);
    sa_check_forbidden(what, "softacl goes ahead, but the chip that SOFTACL_SOC or atc's "
                             "--soc_version names would refuse or differ; keep within its limit");
}

void sa_check_chip_limit(const char *format, ...)
{
    if (!sa_settings_get()->chip_selected)
        return;
    char what[SA_MESSAGE_SIZE];
    SA_FORMAT_ARGUMENTS(what, format);
    report_chip_limit(what);
}

void sa_check_named_chip_limit(const char *format, ...)
{
    char what[SA_MESSAGE_SIZE];
    SA_FORMAT_ARGUMENTS(what, format);
    report_chip_limit(what);
}

void sa_check_forbidden(const char *what, const char *rule)
{
    post_plain((sa_finding){SA_CHIP_LIMIT, .rule = rule}, what);
}

void sa_check_unsupported(const char *format, ...)
{
    char what[SA_MESSAGE_SIZE];
    SA_FORMAT_ARGUMENTS(what, format);
    post_plain(
        (sa_finding){
            SA_UNSUPPORTED_CALL,
            .rule =
                "softacl cannot do this, so its work did not happen; test this part of the program "
                "on a chip"},
        what);
}

void sa_check_closed(const void *handle)
{
    if (!sa_check_on())
        return;
    pthread_mutex_lock(&closed_lock);
    size_t at = closed_count++ % REMEMBERED_HANDLES;
    closed[at].handle = handle;
    closed[at].call = sa_call_current();
    pthread_mutex_unlock(&closed_lock);
}

void sa_check_destroyed(const void *handle, const char *argument, const char *type_name)
{
    if (!sa_check_on())
        return;
    sa_finding finding = {SA_USE_AFTER_FREE, .other_role = "destroyed by:",
                          .rule = "an object must live until its last use, and is destroyed once; "
                                  "destroy it later, or leave it to the call that is named here"};
    pthread_mutex_lock(&closed_lock);
    for (size_t i = 0; i < REMEMBERED_HANDLES; i++)
        if (closed[i].handle == handle)
            finding.other = closed[i].call;
    pthread_mutex_unlock(&closed_lock);
    char what[SA_MESSAGE_SIZE];
    snprintf(what, sizeof what, "%s is an %s that was destroyed", argument, type_name);
    post_plain(finding, what);
}

void sa_check_unloaded(uint32_t model)
{
    char what[64];
    snprintf(what, sizeof what, "model %u was unloaded", model);
    post_plain((sa_finding){SA_USE_AFTER_FREE,
                            .rule = "a model must stay loaded until its last use; unload it later"},
               what);
}
