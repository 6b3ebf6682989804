// How the engine is to treat a model.
#pragma once

#include "engine/purpose.h"
#include "engine/threads.h"
#include "onnx/wire.h"

// Also starts the session's threads. End the spare ones afterwards, even if this fails.
aclError sa_engine_configure(OrtSessionOptions *options, sa_bytes model, sa_purpose purpose,
                             sa_engine_threads *threads);
