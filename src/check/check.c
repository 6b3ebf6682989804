// Findings that need no history, and the verdict at exit.
#include "check/check.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/entry.h"
#include "base/error.h"
#include "base/object.h"
#include "base/text.h"
#include "check/blocks.h"
#include "check/deed.h"
#include "check/finding.h"
#include "check/journal.h"
#include "check/report_file.h"

typedef struct plain_entry {
    sa_entry entry;
    sa_finding finding;
    char what[SA_MESSAGE_SIZE];
} plain_entry;

static void judge_plain(sa_entry *entry, bool complete)
{
    (void)complete;
    plain_entry *plain = (plain_entry *)entry;
    plain->finding.call = entry->call;
    sa_finding_report(&plain->finding, "%s", plain->what);
}

// One call may break several limits. Their words tell them apart, while their numbers vary.
static uint64_t hash_words(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        if (*text < '0' || *text > '9')
            hash = (hash + (uint8_t)*text) * 0x100000001B3;
    return hash;
}

SA_PRINTF(3, 0)
static void post_plain(sa_finding_kind kind, const char *rule, const char *format,
                       va_list arguments)
{
    plain_entry *plain = sa_entry_new(sizeof *plain, judge_plain);
    if (!plain)
        return;
    sa_format_printable(plain->what, sizeof plain->what, format, arguments);
    plain->finding = (sa_finding){.kind = kind, .rule = rule, .variant = hash_words(plain->what)};
    sa_journal_post(&plain->entry);
}

void sa_check_chip_limit(const char *format, ...)
{
    if (!sa_settings_get()->chip_selected)
        return;
    va_list arguments;
    va_start(arguments, format);
    post_plain(SA_CHIP_LIMIT,
               "softacl goes ahead, but the chip that SOFTACL_SOC names would refuse or differ; "
               "keep within its limit",
               format, arguments);
    va_end(arguments);
}

void sa_check_use_after_free(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    post_plain(SA_USE_AFTER_FREE,
               "an object must live until its last use, and is destroyed once; destroy it later",
               format, arguments);
    va_end(arguments);
}

void sa_check_unsupported(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    post_plain(SA_UNSUPPORTED_CALL,
               "softacl cannot do this, so its work did not happen; test this part of the program "
               "on a chip",
               format, arguments);
    va_end(arguments);
}

static void report_stale_handle(const char *argument, const char *type_name)
{
    sa_check_use_after_free("%s is an %s that was destroyed", argument, type_name);
}

__attribute__((constructor)) static void watch_handles(void)
{
    sa_handle_on_stale = report_stale_handle;
}

static void sum_up(void *unused)
{
    (void)unused;
    if (!sa_journal_has_given_up()) {
        sa_order_finish();
        sa_blocks_report_leaks();
    }
    sa_findings_summarise();
}

// A library's destructors run after the program's exit handlers and its own destructors.
__attribute__((destructor)) static void give_verdict(void)
{
    if (sa_process_unusable() || !sa_check_on())
        return;
    if (!sa_exit_is_unsafe())
        sa_journal_close(sum_up, NULL);
    sa_report_file_end();
    bool failed = sa_findings_count() > 0 && sa_settings_get()->check == SA_CHECK_FAIL;
    // Whoever reads the report would take a finding that is missing from it for a pass.
    if (failed || sa_report_file_lost_finding()) {
        fflush(NULL);
        _exit(SA_EXIT_FINDINGS);
    }
}
