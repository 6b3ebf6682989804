#include "check/fault.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "base/entry.h"
#include "base/resource.h"
#include "check/blocks.h"
#include "check/finding.h"
#include "check/journal.h"
#include "check/report_file.h"

enum { MAX_FRAMES = 32 };

typedef struct fault {
    const void *address;
    const void *instruction;
} fault;

static struct sigaction programs_action;

// Apart from the journal, which a fault that is not ours must leave as it is.
static pthread_mutex_t watched_lock = PTHREAD_MUTEX_INITIALIZER;
static sa_range *watched;

static bool is_watched(const void *address)
{
    pthread_mutex_lock(&watched_lock);
    bool found = sa_range_find(watched, (uintptr_t)address);
    pthread_mutex_unlock(&watched_lock);
    return found;
}

static const void *instruction_of(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (const void *)context->uc_mcontext.gregs[REG_RIP];
#else
    return (const void *)context->uc_mcontext.pc;
#endif
}

static bool is_system_code(const void *code)
{
    static const char *const libraries[] = {"/libc.so", "/libstdc++", "/libc++", "/libasan",
                                            "/libtsan"};
    Dl_info module;
    if (!dladdr(code, &module))
        return false;
    for (size_t i = 0; i < SA_COUNT(libraries); i++)
        if (strstr(module.dli_fname, libraries[i]))
            return true;
    return false;
}

// A fault inside memcpy is blamed on memcpy's caller. The result is in the form of a return
// address.
static const void *find_culprit(const void *instruction)
{
    void *frames[MAX_FRAMES];
    int count = is_system_code(instruction) ? backtrace(frames, MAX_FRAMES) : 0, frame = 0;
    while (frame < count && frames[frame] != instruction)
        frame++;
    while (frame < count && is_system_code(frames[frame]))
        frame++;
    return frame < count ? frames[frame] : (const char *)instruction + 1;
}

// Not async-signal-safe, but the signal is synchronous, and the process ends here.
static void end_if_ours(void *argument)
{
    const fault *facts = argument;
    const sa_known_block *block = sa_blocks_find_on_device((uintptr_t)facts->address);
    if (!block)
        return;
    sa_finding finding = {.kind = SA_HOST_ACCESS,
                          .call = {"the program", find_culprit(facts->instruction)},
                          .address = facts->address,
                          .rule = "the host cannot reach device memory; copy to or from host "
                                  "memory with aclrtMemcpy, or set SOFTACL_RUN_MODE=device if the "
                                  "program is meant for a board"};
    sa_finding_report(&finding, "it reads or writes byte %zu of a device block directly",
                      (uintptr_t)facts->address - block->range.start);
    sa_findings_summarise();
    sa_report_file_end();
    if (ftrylockfile(stdout) == 0)
        fflush(stdout);
    _exit(SA_EXIT_FINDINGS);
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
    if (info->si_code == SEGV_ACCERR && !sa_process_unusable() && is_watched(info->si_addr))
        sa_journal_close(end_if_ours, &(fault){info->si_addr, instruction_of(context)});

    struct sigaction action = programs_action;
    bool has_handler = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
    if (!has_handler || (action.sa_flags & SA_RESETHAND))
        sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (has_handler && (action.sa_flags & SA_SIGINFO))
        action.sa_sigaction(signal, info, context);
    else if (has_handler)
        action.sa_handler(signal);
    else if (info->si_code <= 0)
        raise(signal); // It was sent, so returning would not bring it again.
}

static void install_handler(void)
{
    // The first backtrace loads a library, which is better done outside the handler.
    void *frame;
    backtrace(&frame, 1);
    sigaction(SIGSEGV, NULL, &programs_action);
    struct sigaction ours = {.sa_sigaction = on_fault,
                             .sa_mask = programs_action.sa_mask,
                             .sa_flags = SA_SIGINFO |
                                         (programs_action.sa_flags & (SA_ONSTACK | SA_NODEFER))};
    sigaction(SIGSEGV, &ours, NULL);
}

void sa_fault_watch(const void *address, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handler);
    sa_range *range = sa_malloc(sizeof *range);
    if (!range) {
        sa_journal_give_up();
        return;
    }
    *range = (sa_range){.start = (uintptr_t)address, .end = (uintptr_t)address + size};
    pthread_mutex_lock(&watched_lock);
    sa_range_insert(&watched, range);
    pthread_mutex_unlock(&watched_lock);
}

void sa_fault_unwatch(const void *address)
{
    pthread_mutex_lock(&watched_lock);
    sa_range *range = sa_range_find(watched, (uintptr_t)address);
    if (range)
        sa_range_remove(&watched, range);
    pthread_mutex_unlock(&watched_lock);
    sa_free(range);
}
