// A loaded model with its datasets, ready to execute.
#pragma once

#include "../work.h"
#include "acl/acl.h"

typedef struct model_job {
    uint32_t model;
    aclmdlDataset *inputs, *outputs;
    void *parameters; // Dynamic AIPP's block.
} model_job;

// Close the job afterwards, even if this fails.
bool model_job_open(model_job *job, const model_work *work);
void model_job_close(model_job *job);
bool model_job_execute(const model_job *job);
