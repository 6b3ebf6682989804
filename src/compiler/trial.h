// Trial runs, which show the shapes that inference leaves open, and whether a gear can run at all.
#pragma once

#include "compiler/probe.h"

typedef struct sa_trial {
    const sa_conversion *conversion;
    sa_probe probe;    // Its `values` are the tensors whose shapes are wanted.
    bool needs_shapes; // Otherwise one run that succeeds is enough.
    // Results, one for each of those. Two runs on different contents agree on every dim but -1.
    sa_engine_tensor *shapes;
    bool succeeded;
    // Set if the model fails in the same way whatever its inputs hold.
    char failure[SA_MESSAGE_SIZE];
} sa_trial;

// It fails as opening the model does. Inputs that are too large for a trial give no result.
aclError sa_trial_run(sa_trial *trial);
