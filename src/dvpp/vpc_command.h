// The one task behind all VPC calls: it checks a request, and queues its steps.
#pragma once

#include "acl/ops/acl_dvpp.h"

typedef enum sa_vpc_work { SA_VPC_SCALE, SA_VPC_CONVERT, SA_VPC_BORDER } sa_vpc_work;

// A call's arguments, as arrays. Each array that the call does not have is NULL.
typedef struct sa_vpc_request {
    sa_vpc_work work;
    uint32_t input_count, output_count;
    acldvppPicDesc *const *inputs, *const *outputs;
    const uint32_t *yields;                         // For a batch: how many outputs each input has.
    acldvppRoiConfig *const *crops, *const *pastes; // One for each output.
    acldvppResizeConfig *const *resize;             // Only one.
    acldvppBorderConfig *const *borders;            // One for each output.
    acldvppCscMatrix matrix;
} sa_vpc_request;

aclError sa_vpc_queue(const sa_vpc_request *request, aclrtStream stream);
