// host-access by the program's own loads and stores.
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "base/entry.h"
#include "check/check.h"
#include "check/event_log.h"
#include "check/finding.h"
#include "check/report.h"
#include "check/stack.h"

enum { MAX_FRAMES = 32 };

typedef struct fault {
    const void *address;
    const void *instruction;
    const sa_shadow *block;
} fault;

static struct sigaction programs_action;
static sa_shadow *(*_Atomic find_block)(const void *address);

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
static void report_and_exit(void *argument)
{
    const fault *facts = argument;
    const void *site = find_culprit(facts->instruction);
    sa_finding finding = {.kind = SA_HOST_ACCESS,
                          .call = {"the program", site, sa_stack_capture(site)},
                          .block = facts->block,
                          .rule = "the host cannot reach device memory; copy to or from host "
                                  "memory with aclrtMemcpy, or set SOFTACL_RUN_MODE=device if the "
                                  "program is meant for a board"};
    sa_finding_report(&finding, "it reads or writes byte %zu of a device block directly",
                      (uintptr_t)facts->address - facts->block->range.start);
    sa_findings_summarise();
    sa_report_end();
    if (ftrylockfile(stdout) == 0)
        fflush(stdout);
    _exit(SA_EXIT_FINDINGS);
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
    sa_shadow *block =
        info->si_code == SEGV_ACCERR && !sa_process_unusable() ? find_block(info->si_addr) : NULL;
    if (block && block->kind != SA_BLOCK_PINNED)
        sa_event_log_close(report_and_exit,
                           &(fault){info->si_addr, instruction_of(context), block});
    sa_release(block);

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

void sa_check_watch_faults(sa_shadow *(*find)(const void *address))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    find_block = find;
    pthread_once(&once, install_handler);
}
