// What a binding needs in order to own the data of callbacks.
#pragma once

#include "base/attributes.h"

typedef void (*sa_any_function)(void);

// Is told of a program's function and user data that were given and will never be called. It may
// run on any thread and under the library's locks, so it must not call the library or wait.
typedef void sa_drop_observer(sa_any_function function, void *user);
SA_TOOL_API void sa_callbacks_observe_drops(sa_drop_observer *observer);
void sa_callback_note_dropped(sa_any_function function, void *user);

// Drops all callbacks that have not started, and all later ones. An interpreter that is shutting
// down stops the threads that would run them, and streams must not wait for those.
SA_TOOL_API void sa_callbacks_abandon(void);
