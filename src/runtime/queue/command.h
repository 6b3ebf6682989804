// Work on a caller's memory. An exported function checks its arguments and builds a command, which
// owns or retains all that it needs. From its first use on it is immutable, so it can run any
// number of times.
#pragma once

#include "runtime/memory/span.h"

typedef struct sa_command sa_command;

typedef struct sa_command_type {
    // Does the work, on any thread, with the default floating-point control word. It must not wait
    // for a stream. On failure it returns SA_FAIL(...), whose message reaches the thread that
    // synchronises. `accesses` is NULL unless it is for `run` to add to them.
    aclError (*run)(const sa_command *command, sa_access_set *accesses);
    // Releases what the command holds, other than its spans. Optional.
    void (*finalize)(sa_command *command);
    // For checked mode: adds the accesses that are known in advance. Without it, they are all of
    // each span, or none if they depend on the data.
    void (*describe)(const sa_command *command, sa_access_set *accesses);
    bool runs_once; // It holds something that others wait for, so a graph cannot keep it.
    // In place of `run`: calls the program's own code, on the stream's worker.
    void (*call_program)(const sa_command *command);
} sa_command_type;

// The first member of every command.
struct sa_command {
    sa_object object;
    const sa_command_type *type;
    sa_call call; // The call that made it.
    sa_span *spans;
    size_t span_count;
    // The bytes that `run` will move, roughly, or SIZE_MAX for long work. A small command is not
    // worth waking a thread for, and is mostly run by the thread that waits for it.
    size_t cost;
    bool accesses_depend_on_data;
    const sa_span *copied_from; // One of `spans`, if the command is a copy.
};

// Returns a zeroed command of `size` bytes, with `span_count` zeroed spans for the caller to fill
// and open; or NULL with a message.
void *sa_command_new(const sa_command_type *type, size_t size, size_t span_count);

// A new access set with all that is known before the command runs. NULL outside checked mode.
sa_access_set *sa_command_describe(const sa_command *command);
// Calls `run` on behalf of the call that made the command.
aclError sa_command_execute(const sa_command *command, sa_access_set *accesses);

// Tells checked mode that the command works on this device.
void sa_command_check_device(const sa_command *command, int32_t device);

// For synchronous calls: runs the command on this thread, and releases it.
aclError sa_command_run_now(sa_command *command);
