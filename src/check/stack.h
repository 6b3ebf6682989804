// Places in the program's code.
#pragma once

#include "base/buffer.h"
#include "base/call.h"

enum { SA_MAX_FRAMES = 6 };

// The stack from the return address `site` outwards. Equal stacks give the same pointer, which
// lasts as long as the process. NULL if memory runs out, or if `site` is not on this thread's
// stack.
const struct sa_stack *sa_stack_capture(const void *site);

typedef struct sa_frame {
    const char *function, *file;
    int line;
} sa_frame;

// The same for the frames of an interpreter, innermost first.
SA_TOOL_API const struct sa_stack *sa_stack_of_frames(const sa_frame *frames, size_t count);

// Appends the call's place, as "function (file:line)" if the program has debug information, and
// otherwise as "module+0xOFFSET". With `callers`, each of those follows on a line of its own. The
// text is safe to print. Only one thread may call this at a time.
void sa_stack_describe(sa_buffer *out, sa_call call, bool callers);
