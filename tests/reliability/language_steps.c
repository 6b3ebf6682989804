// The steps that use what language models need.
#include "acl/ops/acl_cblas.h"
#include "steps.h"

static void do_nothing(void *unused)
{
    (void)unused;
}

aclError replay_on_mapped_memory(const scenario *self, resources *owned)
{
    (void)self;
    enum { GRANULE = 2 << 20 };
    const aclrtPhysicalMemProp properties = {.location.type = ACL_MEM_LOCATION_TYPE_DEVICE};
    SA_TRY(aclrtReserveMemAddress(&owned->reserved, GRANULE, 0, NULL, 0));
    SA_TRY(aclrtMallocPhysical(&owned->physical, GRANULE, &properties, 0));
    SA_TRY(aclrtMapMem(owned->reserved, GRANULE, 0, owned->physical, 0));
    owned->mapped = owned->reserved;
    SA_TRY(aclrtCreateStream(&owned->own_stream));
    SA_TRY(aclmdlRICaptureBegin(owned->own_stream, ACL_MODEL_RI_CAPTURE_MODE_RELAXED));
    SA_TRY(aclrtMemsetAsync(owned->mapped, 8, owned->value, 8, owned->own_stream));
    SA_TRY(aclmdlRICaptureEnd(owned->own_stream, &owned->graph));
    SA_TRY(aclrtLaunchHostFunc(owned->own_stream, do_nothing, NULL));
    SA_TRY(aclrtSynchronizeStream(owned->own_stream));
    SA_TRY(aclmdlRIExecuteAsync(owned->graph, owned->stream));
    return expect_byte(owned, owned->mapped, 7, owned->value);
}

static aclTensor *halves_in(void *block)
{
    return aclCreateTensor((int64_t[]){1, 2, 8, 32}, 4, ACL_FLOAT16, NULL, 0, ACL_FORMAT_ND, NULL,
                           0, block);
}

// The mean of equal values is that value.
aclError attend(const scenario *self, resources *owned)
{
    (void)self;
    const uint8_t finite = owned->value % 64;
    SA_TRY(fill_block(&owned->blocks[0], ROOM, 0));
    SA_TRY(fill_block(&owned->blocks[1], ROOM, finite));
    SA_TRY(fill_block(&owned->blocks[2], ROOM, 0));
    NEED(owned->tensors[0] = halves_in(owned->blocks[0]));
    NEED(owned->tensors[1] = halves_in(owned->blocks[2]));
    for (size_t i = 0; i < 2; i++) {
        NEED(owned->tensors[2] = halves_in(owned->blocks[1]));
        NEED(owned->lists[i] = aclCreateTensorList((const aclTensor **)&owned->tensors[2], 1));
        owned->tensors[2] = NULL; // The list has taken it over.
    }
    uint64_t size;
    aclOpExecutor *executor;
    SA_TRY(aclnnFusedInferAttentionScoreV2GetWorkspaceSize(
        owned->tensors[0], owned->lists[0], owned->lists[1], NULL, NULL, NULL, NULL, NULL, NULL,
        NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2,
        1, 0, 0, "BNSD", 0, 0, 0, 0, 0, false, 0, 0, owned->tensors[1], NULL, &size, &executor));
    SA_TRY(aclnnFusedInferAttentionScoreV2(NULL, 0, executor, owned->stream));
    return expect_byte(owned, owned->blocks[2], 1000, finite);
}

aclError multiply(const scenario *self, resources *owned)
{
    (void)self;
    SA_TRY(fill_block(&owned->blocks[0], ROOM, 1));
    SA_TRY(fill_block(&owned->blocks[1], ROOM, owned->value));
    SA_TRY(fill_block(&owned->blocks[2], ROOM, 0));
    SA_TRY(aclblasS8gemm(ACL_TRANS_N, ACL_TRANS_N, ACL_TRANS_N, 8, 8, 3, &(int32_t){1},
                         owned->blocks[0], -1, owned->blocks[1], -1, &(int32_t){0},
                         owned->blocks[2], -1, ACL_COMPUTE_HIGH_PRECISION, owned->stream));
    return expect_byte(owned, owned->blocks[2], 4, (uint8_t)(3 * owned->value));
}

aclError load_with_config(const scenario *self, resources *owned)
{
    (void)self;
    const size_t type = ACL_MDL_LOAD_FROM_FILE;
    const char *path = MODEL_FILE;
    NEED(owned->load_config = aclmdlCreateConfigHandle());
    NEED(owned->run_config = aclmdlCreateExecConfigHandle());
    SA_TRY(aclmdlSetConfigOpt(owned->load_config, ACL_MDL_LOAD_TYPE_SIZET, &type, sizeof type));
    SA_TRY(aclmdlSetConfigOpt(owned->load_config, ACL_MDL_PATH_PTR, &path, sizeof(void *)));
    SA_TRY(aclmdlLoadWithConfig(owned->load_config, &owned->model));
    return owned->model ? ACL_SUCCESS : WRONG_RESULT;
}
