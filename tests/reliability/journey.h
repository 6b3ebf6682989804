// Short, complete uses of each part of the library. Each leg checks its own result, stops at the
// first failure, frees all that it made either way, and returns that failure.
#pragma once

#include "acl/ops/acl_dvpp.h"

enum { SIDE = 64 }; // The model takes a grey picture of SIDE x SIDE bytes.
enum { WRONG_RESULT = -1, NO_OBJECT = -2 };

// What several legs, on any threads, may share. A leg needs the context to be current.
typedef struct journey {
    aclrtContext context;
    aclrtStream streams[2];
    aclrtEvent event;
    uint32_t model;
    acldvppChannelDesc *channel;
} journey;

// Moves to a new folder that holds the model's ONNX file and config; and removes it.
void enter_workshop(void);
void leave_workshop(void);
// Runs atc there, to make MODEL_FILE. Returns its exit status.
#define MODEL_FILE "model.om"
int convert_model(void);

// `self` starts zeroed, and is ended whether or not it began.
aclError begin_journey(journey *self);
void end_journey(journey *self);

// `value` is the byte that the leg sends through its part.
enum { LEG_COUNT = 8 };
aclError travel(const journey *self, size_t leg, uint8_t value);
