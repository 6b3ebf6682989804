// What checked mode does when the library is loaded, and its verdict at exit.
#include "check/check.h"

#include <stdio.h>
#include <unistd.h>

#include "base/entry.h"
#include "check/blocks.h"
#include "check/finding.h"
#include "check/leaks.h"
#include "check/order.h"
#include "check/report.h"

static bool is_programs(void)
{
    return !sa_check_calls_are_managed();
}

__attribute__((constructor)) static void watch_handles(void)
{
    static const sa_handle_observer observer = {is_programs, sa_check_closed, sa_check_destroyed};
    sa_handles_observer = &observer;
}

void sa_check_flush(void)
{
    sa_event_log_flush();
}

static void sum_up(void *unused)
{
    (void)unused;
    if (!sa_report_has_given_up()) {
        sa_order_finish();
        sa_blocks_report_leaks();
        sa_leaks_report_objects();
    }
    sa_findings_summarise();
}

// A library's destructors run after the program's exit handlers and its own destructors.
__attribute__((destructor)) static void give_verdict(void)
{
    if (sa_process_unusable() || !sa_check_on())
        return;
    if (!sa_exit_is_unsafe())
        sa_event_log_close(sum_up, NULL);
    if (sa_report_end()) {
        fflush(NULL);
        _exit(SA_EXIT_FINDINGS);
    }
}
