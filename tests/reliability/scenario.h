// Short, complete uses of each part of the library. Each step checks its own result, stops at the
// first failure, frees all that it made either way, and returns that failure.
#pragma once

#include "acl/ops/acl_dvpp.h"

enum { SIDE = 64 }; // The model takes a grey picture of SIDE x SIDE bytes.
enum { WRONG_RESULT = -1, NO_OBJECT = -2 };

// What several steps, on any threads, may share. A step needs the context to be current.
typedef struct scenario {
    aclrtContext context;
    aclrtStream streams[2];
    aclrtEvent event;
    uint32_t model;
    acldvppChannelDesc *channel;
} scenario;

// Moves to a new folder that holds the model's ONNX file and config; and removes it.
void enter_temporary_folder(void);
void leave_temporary_folder(void);
// Runs atc there, to make MODEL_FILE. Returns its exit status.
#define MODEL_FILE "model.om"
int convert_model(void);

// `self` starts zeroed, and is ended whether or not it began.
aclError begin_scenario(scenario *self);
void end_scenario(scenario *self);

// `value` is the byte that the step sends through its part.
enum { STEP_COUNT = 12 };
aclError run_steps(const scenario *self, size_t step, uint8_t value);
