#include "check/stack.h"

#include <backtrace.h>
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/resource.h"
#include "base/text.h"

enum { MAX_FRAMES = 6 };

typedef struct sa_stack {
    uintptr_t frames[MAX_FRAMES]; // Each lies inside a call instruction. Unused ones are 0.
    size_t depth;
} sa_stack;

static struct backtrace_state *state;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // Guards `known`.
static void *known;                                      // A tsearch tree of stacks.

static void ignore_error(void *unused, const char *message, int error)
{
    (void)unused, (void)message, (void)error;
}

static void create_state(void)
{
    state = backtrace_create_state(NULL, true, ignore_error, NULL);
}

static struct backtrace_state *get_state(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_state);
    return state;
}

// The first frame is given, and the library's own frames before it are skipped.
static int add_frame(void *stack, uintptr_t pc)
{
    sa_stack *self = stack;
    if (self->depth > 0 || pc == self->frames[0])
        self->frames[self->depth++] = pc;
    return self->depth == MAX_FRAMES;
}

static int compare_stacks(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(sa_stack));
}

const sa_stack *sa_stack_capture(const void *site)
{
    sa_stack stack = {.frames = {(uintptr_t)site - 1}};
    backtrace_simple(get_state(), 0, add_frame, ignore_error, &stack);
    if (stack.depth == 0)
        return NULL;
    pthread_mutex_lock(&lock);
    sa_stack **found = tfind(&stack, &known, compare_stacks);
    sa_stack *copy = found ? NULL : sa_malloc(sizeof stack);
    if (copy && !(found = tsearch(memcpy(copy, &stack, sizeof stack), &known, compare_stacks)))
        sa_free(copy);
    const sa_stack *result = found ? *found : NULL;
    pthread_mutex_unlock(&lock);
    return result;
}

// The C++ runtime's, if the process has one.
extern char *sa_cxx_demangle(const char *name, char *out, size_t *size,
                             int *status) __asm__("__cxa_demangle")
    __attribute__((weak, visibility("default")));

typedef struct printer {
    sa_buffer *out;
    bool callers, done;
    size_t lines;
} printer;

static void begin_line(printer *self)
{
    if (self->lines++ > 0)
        sa_buffer_printf(self->out, "\n        called by ");
    self->done = !self->callers;
}

// A frame has several of these where functions are inlined.
static int print_function(void *context, uintptr_t pc, const char *file, int line,
                          const char *function)
{
    (void)pc;
    printer *self = context;
    if (!file || !function || line == 0)
        return 0;
    char *plain =
        sa_cxx_demangle && function[0] == '_' ? sa_cxx_demangle(function, NULL, NULL, NULL) : NULL;
    char name[512], path[512];
    begin_line(self);
    sa_buffer_printf(self->out, "%s (%s:%d)",
                     sa_printable(name, sizeof name, plain ? plain : function),
                     sa_printable(path, sizeof path, file), line);
    free(plain);
    self->done |= strcmp(function, "main") == 0;
    return self->done;
}

static void print_offset(printer *self, uintptr_t pc)
{
    Dl_info module;
    struct link_map *map;
    char path[900];
    begin_line(self);
    if (dladdr1((void *)pc, &module, (void **)&map, RTLD_DL_LINKMAP))
        sa_buffer_printf(self->out, "%s+%#zx", sa_printable(path, sizeof path, module.dli_fname),
                         (size_t)(pc - map->l_addr));
    else
        sa_buffer_printf(self->out, "%#zx", (size_t)pc);
}

void sa_stack_describe(sa_buffer *out, sa_call call, bool callers)
{
    sa_stack stack = call.stack ? *call.stack : (sa_stack){{(uintptr_t)call.site - 1}, 1};
    printer self = {.out = out, .callers = callers};
    for (size_t i = 0; i < stack.depth && !self.done; i++) {
        size_t lines = self.lines;
        if (get_state())
            backtrace_pcinfo(state, stack.frames[i], print_function, ignore_error, &self);
        if (self.lines == lines)
            print_offset(&self, stack.frames[i]);
    }
}
