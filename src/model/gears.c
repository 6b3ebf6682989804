// Listing a model's gears, and selecting one.

#include <string.h>

#include "base/entry.h"
#include "base/text.h"
#include "model/dataset.h"
#include "model/desc.h"
#include "model/model.h"
#include "onnx/status.h"
#include "runtime/direct.h"

#define NOT_A_GEAR ACL_ERROR_GE_DYNAMIC_BATCH_SIZE_INVALID
#define WRONG_LENGTH ACL_ERROR_GE_DYNAMIC_INPUT_LENGTH_INVALID

// All the dims of the listed inputs, end to end. With SA_NO_GEAR, open ones are -1.
static size_t listed_dims(const sa_signature *signature, size_t gear, int64_t *out_dims)
{
    size_t count = 0;
    for (size_t i = 0; i < signature->listed_count; i++) {
        const sa_input *input = &signature->inputs[signature->listed[i]];
        sa_input_dims(signature, input, gear, out_dims + count);
        count += input->shape.rank;
    }
    return count;
}

typedef struct choice {
    sa_gear_kind kind;
    int64_t numbers[SA_MAX_RANK];
    size_t count;
} choice;

// Keeps only the numbers that stand for open dims.
static aclError drop_fixed_dims(const sa_signature *signature, choice *chosen)
{
    int64_t pattern[SA_MAX_RANK];
    size_t count = listed_dims(signature, SA_NO_GEAR, pattern);
    bool fits = count == chosen->count;
    for (size_t i = 0; i < count && fits; i++)
        fits = pattern[i] < 0 || pattern[i] == chosen->numbers[i];
    if (!fits)
        return SA_FAIL(WRONG_LENGTH, "dims is %s; it must match %s, which is all of --input_shape",
                       sa_format_dims(chosen->numbers, chosen->count).text,
                       sa_format_dims(pattern, count).text);
    chosen->count = 0;
    for (size_t i = 0; i < count; i++)
        if (pattern[i] < 0)
            chosen->numbers[chosen->count++] = chosen->numbers[i];
    return ACL_SUCCESS;
}

static aclError write_gear(const sa_span *span, void *context)
{
    const choice *chosen = context;
    for (size_t i = 0; i < chosen->count; i++) {
        int32_t number = (int32_t)chosen->numbers[i];
        memcpy(span->data + i * sizeof number, &number, sizeof number);
    }
    return ACL_SUCCESS;
}

static aclError select_on(sa_model *model, size_t index, void *address, size_t size, choice *chosen)
{
    const sa_signature *signature = model->signature;
    if (signature->gear_kind != chosen->kind)
        return SA_FAIL(NOT_A_GEAR, "model %u was converted with %s; this call needs %s", model->id,
                       sa_gear_flag(signature->gear_kind), sa_gear_flag(chosen->kind));
    if (index != signature->input_count)
        return SA_INVALID("index is %zu; it must be %zu, the input named " ACL_DYNAMIC_TENSOR_NAME,
                          index, signature->input_count);
    const sa_io_desc *io = &signature->input_descs[index];
    if (size < io->size)
        return SA_FAIL(WRONG_LENGTH, "the buffer of %s has %zu bytes; it must have at least %zu",
                       io->label, size, io->size);
    if (chosen->kind == SA_GEARS_DIMS)
        SA_TRY(drop_fixed_dims(signature, chosen));
    size_t gear = sa_gear_find(signature, chosen->numbers);
    if (gear == SA_NO_GEAR)
        return SA_FAIL(NOT_A_GEAR, "%s is not a gear of the model, which has %s=%s",
                       sa_format_dims(chosen->numbers, chosen->count).text,
                       sa_gear_flag(chosen->kind), sa_gears_text(signature).text);
    sa_span span = {io->label, address, io->size, SA_WRITE, .place = SA_DEVICE_EXPECTED};
    SA_TRY(sa_access_now(span, SA_NO_MEMORY, write_gear, chosen));
    atomic_store(&model->current_gear, gear);
    return ACL_SUCCESS;
}

static aclError select_gear(uint32_t id, aclmdlDataset *dataset, size_t index, choice *chosen)
{
    void *address;
    size_t size;
    sa_model *model;
    SA_TRY(sa_dataset_memory(dataset, index, &address, &size));
    SA_TRY(sa_model_use(id, &model));
    aclError status = select_on(model, index, address, size, chosen);
    sa_model_end_use(model);
    return status;
}

aclError aclmdlSetDynamicBatchSize(uint32_t modelId, aclmdlDataset *dataset, size_t index,
                                   uint64_t batchSize)
{
    SA_ENTER();
    if (batchSize == 0)
        return SA_INVALID("batchSize is 0; it must be positive");
    return select_gear(modelId, dataset, index, &(choice){SA_GEARS_BATCH, {(int64_t)batchSize}, 1});
}

aclError aclmdlSetDynamicHWSize(uint32_t modelId, aclmdlDataset *dataset, size_t index,
                                uint64_t height, uint64_t width)
{
    SA_ENTER();
    if (height == 0 || width == 0)
        return SA_INVALID("height is %ju and width is %ju; both must be positive",
                          (uintmax_t)height, (uintmax_t)width);
    choice chosen = {SA_GEARS_SIZE, {(int64_t)height, (int64_t)width}, 2};
    return select_gear(modelId, dataset, index, &chosen);
}

aclError aclmdlSetInputDynamicDims(uint32_t modelId, aclmdlDataset *dataset, size_t index,
                                   const aclmdlIODims *dims)
{
    SA_ENTER();
    SA_REQUIRE(dims);
    choice chosen = {.kind = SA_GEARS_DIMS, .count = dims->dimCount};
    if (chosen.count == 0 || chosen.count > SA_MAX_RANK)
        return SA_INVALID("dims->dimCount is %zu; it must be from 1 to %d", chosen.count,
                          SA_MAX_RANK);
    memcpy(chosen.numbers, dims->dims, chosen.count * sizeof *dims->dims);
    return select_gear(modelId, dataset, index, &chosen);
}

static size_t count_of_kind(const sa_signature *signature, sa_gear_kind kind)
{
    return signature->gear_kind == kind ? signature->gear_count : 0;
}

aclError aclmdlGetDynamicBatch(const aclmdlDesc *modelDesc, aclmdlBatch *batch)
{
    SA_ENTER();
    SA_REQUIRE(batch);
    SA_SCOPED sa_described described = {0};
    SA_TRY(sa_desc_read(modelDesc, &described));
    *batch = (aclmdlBatch){.batchCount = count_of_kind(described.signature, SA_GEARS_BATCH)};
    for (size_t i = 0; i < batch->batchCount; i++)
        batch->batch[i] = (uint64_t)described.signature->gears[i];
    return ACL_SUCCESS;
}

aclError aclmdlGetDynamicHW(const aclmdlDesc *modelDesc, size_t index, aclmdlHW *hw)
{
    SA_ENTER();
    (void)index;
    SA_REQUIRE(hw);
    SA_SCOPED sa_described described = {0};
    SA_TRY(sa_desc_read(modelDesc, &described));
    *hw = (aclmdlHW){.hwCount = count_of_kind(described.signature, SA_GEARS_SIZE)};
    for (size_t i = 0; i < 2 * hw->hwCount; i++)
        hw->hw[i / 2][i % 2] = (uint64_t)described.signature->gears[i];
    return ACL_SUCCESS;
}

static aclError check_all_inputs(size_t index)
{
    if (index != SIZE_MAX)
        return SA_INVALID("index is %zu; it must be (size_t)-1, since gears cover all inputs",
                          index);
    return ACL_SUCCESS;
}

aclError aclmdlGetInputDynamicGearCount(const aclmdlDesc *modelDesc, size_t index,
                                        size_t *gearCount)
{
    SA_ENTER();
    SA_REQUIRE(gearCount);
    SA_TRY(check_all_inputs(index));
    SA_SCOPED sa_described described = {0};
    SA_TRY(sa_desc_read(modelDesc, &described));
    *gearCount = count_of_kind(described.signature, SA_GEARS_DIMS);
    return ACL_SUCCESS;
}

aclError aclmdlGetInputDynamicDims(const aclmdlDesc *modelDesc, size_t index, aclmdlIODims *dims,
                                   size_t gearCount)
{
    SA_ENTER();
    SA_REQUIRE(dims);
    SA_TRY(check_all_inputs(index));
    sa_described described;
    SA_TRY(sa_desc_read(modelDesc, &described));
    size_t count = count_of_kind(described.signature, SA_GEARS_DIMS);
    for (size_t gear = 0; gear < count && count <= gearCount; gear++) {
        int64_t all[SA_MAX_RANK];
        sa_fill_dims(&dims[gear], "", all, listed_dims(described.signature, gear, all));
    }
    sa_release(described.signature);
    if (count > gearCount)
        return SA_INVALID("gearCount is %zu; it must be at least the model's %zu", gearCount,
                          count);
    return ACL_SUCCESS;
}
