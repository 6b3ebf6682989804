// Keeps the engine's static objects from being destroyed under a thread that is using them. At
// exit, the gate closes and waits for those who are inside. Only an engine that SOFTACL_ONNXRUNTIME
// names needs it: the installed copy never destroys them (see cmake/Engine.cmake).
#pragma once

#include <stdbool.h>

// Exit handlers run in reverse order, and the engine makes more statics at each of these stages.
// So ours is registered again after the first of each.
typedef enum sa_engine_stage { SA_ENGINE_LOADED, SA_ENGINE_OPENED, SA_ENGINE_RAN } sa_engine_stage;
void sa_exit_gate_arm(sa_engine_stage stage);

// Returns false once the process is exiting. Otherwise the caller must leave again.
bool sa_exit_gate_enter(void);
void sa_exit_gate_leave(void);
