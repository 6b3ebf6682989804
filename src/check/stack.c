#include "check/stack.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>
#ifdef SA_HAS_LIBBACKTRACE
#include <backtrace.h>
#endif

#include "base/resource.h"
#include "base/text.h"

typedef struct sa_stack {
    uintptr_t frames[SA_MAX_FRAMES]; // Each lies inside a call instruction. Unused ones are 0.
    size_t depth;
    const char *text; // An interpreter's stack has only this: its description, with the callers.
} sa_stack;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // Guards `known`.
static void *known;                                      // A tsearch tree of stacks.

static int compare_stacks(const void *a, const void *b)
{
    const sa_stack *x = a, *y = b;
    const int order = memcmp(x->frames, y->frames, sizeof x->frames);
    return order || !x->text ? order : strcmp(x->text, y->text);
}

static const sa_stack *intern(const sa_stack *stack)
{
    const size_t text_size = stack->text ? strlen(stack->text) + 1 : 0;
    pthread_mutex_lock(&lock);
    sa_stack **found = tfind(stack, &known, compare_stacks);
    sa_stack *copy = found ? NULL : sa_malloc(sizeof *stack + text_size);
    if (copy) {
        *copy = *stack;
        copy->text = stack->text ? memcpy(copy + 1, stack->text, text_size) : NULL;
        if (!(found = tsearch(copy, &known, compare_stacks)))
            sa_free(copy);
    }
    const sa_stack *result = found ? *found : NULL;
    pthread_mutex_unlock(&lock);
    return result;
}

// The first frame is given, and the library's own frames before it are skipped.
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *stack)
{
    sa_stack *self = stack;
    const uintptr_t next = _Unwind_GetIP(context);
    if (next && (self->depth > 0 || next - 1 == self->frames[0]))
        self->frames[self->depth++] = next - 1;
    return self->depth == SA_MAX_FRAMES ? _URC_END_OF_STACK : _URC_NO_REASON;
}

const sa_stack *sa_stack_capture(const void *site)
{
    sa_stack stack = {.frames = {(uintptr_t)site - 1}};
    _Unwind_Backtrace(add_frame, &stack);
    return stack.depth > 0 ? intern(&stack) : NULL;
}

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

static void print_frame(printer *self, sa_frame frame)
{
    char name[512], path[512];
    begin_line(self);
    sa_buffer_printf(self->out, "%s (%s:%d)", sa_printable(name, sizeof name, frame.function),
                     sa_printable(path, sizeof path, frame.file), frame.line);
}

const sa_stack *sa_stack_of_frames(const sa_frame *frames, size_t count)
{
    sa_buffer text = {0};
    printer self = {.out = &text};
    for (size_t i = 0; i < count; i++)
        print_frame(&self, frames[i]);
    const sa_stack *stack = text.failed ? NULL : intern(&(sa_stack){.text = sa_buffer_text(&text)});
    sa_buffer_free(&text);
    return stack;
}

#ifdef SA_HAS_LIBBACKTRACE
static struct backtrace_state *state;

static void ignore_error(void *unused, const char *message, int error)
{
    (void)unused, (void)message, (void)error;
}

// The C++ runtime's, if the process has one.
extern char *sa_cxx_demangle(const char *name, char *out, size_t *size,
                             int *status) __asm__("__cxa_demangle")
    __attribute__((weak, visibility("default")));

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
    print_frame(self, (sa_frame){plain ? plain : function, file, line});
    free(plain);
    self->done |= strcmp(function, "main") == 0;
    return self->done;
}

static void print_source(printer *self, uintptr_t pc)
{
    if (state || (state = backtrace_create_state(NULL, false, ignore_error, NULL)))
        backtrace_pcinfo(state, pc, print_function, ignore_error, self);
}
#else
static void print_source(printer *self, uintptr_t pc)
{
    (void)self, (void)pc;
}
#endif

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
    if (stack.text)
        sa_buffer_printf(out, "%.*s", (int)strcspn(stack.text, callers ? "" : "\n"), stack.text);
    printer self = {.out = out, .callers = callers};
    for (size_t i = 0; i < stack.depth && !self.done; i++) {
        size_t lines = self.lines;
        print_source(&self, stack.frames[i]);
        if (self.lines == lines)
            print_offset(&self, stack.frames[i]);
    }
}
