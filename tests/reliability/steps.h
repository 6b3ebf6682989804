// What the files of steps share.
#pragma once

#include "aclnnop/aclnn_ops_nn.h"
#include "base/error.h"
#include "scenario.h"

enum { PLANE = SIDE * SIDE, ROOM = 1 << 15 };

#define NEED(object) SA_TRY((object) ? ACL_SUCCESS : NO_OBJECT)

// All that a step may make.
typedef struct resources {
    aclrtStream stream; // One of the scenario's.
    uint8_t value;
    void *blocks[3], *pinned;
    aclrtEvent event;
    aclrtStream own_stream;
    aclTensor *tensors[4];
    aclTensorList *lists[2];
    aclmdlRI graph;
    void *reserved, *mapped;
    aclrtDrvMemHandle physical;
    aclmdlConfigHandle *load_config;
    aclmdlExecConfigHandle *run_config;
    uint32_t model;
    aclDataBuffer *buffers[3];
    aclmdlDataset *datasets[2];
    aclmdlDesc *descriptions[2];
    aclmdlAIPP *aipp;
    acldvppPicDesc *pictures[2];
    acldvppBatchPicDesc *batches[2];
    acldvppRoiConfig *area;
    acldvppJpegeConfig *encoder;
    uint32_t encoded_size;
} resources;

aclError fill_block(void **block, size_t size, uint8_t value);
// Waits for the step's stream first.
aclError expect_byte(const resources *owned, const void *block, size_t offset, uint8_t expected);

typedef aclError scenario_step(const scenario *self, resources *owned);
scenario_step replay_on_mapped_memory, attend, multiply, load_with_config;
