// How the engine is to treat a model.
#pragma once

#include "model/engine.h"
#include "model/engine_threads.h"

// Also starts the session's threads. End the spare ones afterwards, even if this fails.
aclError sa_engine_configure(OrtSessionOptions *options, sa_bytes model, sa_purpose purpose,
                             sa_engine_threads *threads);
