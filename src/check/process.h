// The hooks for the life of the process and of its devices. These findings need no order.
#pragma once

#include "check/types.h"

// A binding that manages the runtime for its users marks its calls, which then raise neither
// `context` nor `lifetime`, and leak nothing. It returns the value before.
SA_TOOL_API bool sa_check_manage_calls(bool managed);
bool sa_check_calls_are_managed(void);

void sa_check_initialised(bool has_default_device);
void sa_check_finalised(void);
// The current call needs the runtime to be initialised.
void sa_check_needs_runtime(void);

// The same, and on a chip it needs a context. `action` is a verb.
void sa_check_needs_context(bool has_context, const char *action);
void sa_check_model_context(const void *loaded_in, const void *current, uint32_t model);

// A reset has left the device with no user and no context.
void sa_check_device_released(int32_t device);
unsigned sa_check_device_releases(int32_t device);
// The current call uses a block that was allocated after so many releases of its device.
void sa_check_block_age(int32_t device, unsigned releases, const char *argument);

void sa_check_peer_access(int32_t device, int32_t peer, bool enabled);
// Work on `device` uses a block of `owner`.
void sa_check_block_device(int32_t device, int32_t owner, const char *argument);

// This thread enters or leaves a host function, in which it must not do what `action` says.
void sa_check_in_host_function(bool inside);
void sa_check_outside_host_function(const char *action);
