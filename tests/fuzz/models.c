// What the targets do with a model that has been accepted.
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include "base/arith.h"
#include "fuzz.h"
#include "model/model.h"
#include "om/om.h"

enum { MAX_BUFFERS = 16, MAX_BYTES = 1 << 16, UNSIZED_BYTES = 256 };

static void describe(uint32_t id, const sa_signature *signature)
{
    static aclAippInfo info;
    static aclmdlIODims dims[SA_MAX_GEARS];
    aclmdlDesc *desc = aclmdlCreateDesc();
    assert(aclmdlGetDesc(desc, id) == ACL_SUCCESS);
    for (size_t i = 0; i < aclmdlGetNumInputs(desc); i++) {
        assert(aclmdlGetInputDims(desc, i, dims) == ACL_SUCCESS);
        assert(aclmdlGetInputDimsV2(desc, i, dims) == ACL_SUCCESS);
        aclmdlGetTensorRealName(desc, dims->name);
        aclmdlGetInputDimsRange(desc, i, &(aclmdlIODimsRange){0});
        aclmdlGetFirstAippInfo(id, i, &info);
    }
    for (size_t i = 0; i < aclmdlGetNumOutputs(desc); i++) {
        assert(aclmdlGetOutputDims(desc, i, dims) == ACL_SUCCESS);
        aclmdlGetCurOutputDims(desc, i, dims);
    }
    aclmdlGetDynamicBatch(desc, &(aclmdlBatch){0});
    aclmdlGetDynamicHW(desc, SIZE_MAX, &(aclmdlHW){0});
    aclmdlGetInputDynamicDims(desc, SIZE_MAX, dims, signature->gear_count);
    aclmdlDestroyDesc(desc);

    sa_buffer summary = {0};
    sa_signature_summarise(signature, &summary);
    assert_printable(sa_buffer_text(&summary), true);
    sa_buffer_free(&summary);
}

static bool is_small(const sa_signature *signature)
{
    bool small = signature->input_desc_count + signature->output_count <= MAX_BUFFERS;
    for (size_t i = 0; i < signature->input_count; i++)
        small &= signature->inputs[i].size <= MAX_BYTES;
    for (size_t i = 0; i < signature->input_desc_count; i++)
        small &= signature->input_descs[i].size <= MAX_BYTES;
    for (size_t i = 0; i < signature->output_count; i++)
        small &= signature->output_descs[i].size <= MAX_BYTES;
    return small;
}

// Its buffers are on the heap, where the sanitizer knows their exact sizes.
static aclmdlDataset *make_dataset(const sa_io_desc *descs, size_t count)
{
    aclmdlDataset *dataset = aclmdlCreateDataset();
    for (size_t i = 0; i < count; i++) {
        size_t size = descs[i].size ? descs[i].size : UNSIZED_BYTES;
        aclmdlAddDatasetBuffer(dataset, aclCreateDataBuffer(calloc(size, 1), size));
    }
    return dataset;
}

static void free_dataset(aclmdlDataset *dataset)
{
    for (size_t i = 0; i < aclmdlGetDatasetNumBuffers(dataset); i++) {
        free(aclGetDataBufferAddr(aclmdlGetDatasetBuffer(dataset, i)));
        aclDestroyDataBuffer(aclmdlGetDatasetBuffer(dataset, i));
    }
    aclmdlDestroyDataset(dataset);
}

// Chooses the least shape that the input may have, which is that of the seeds' first gears.
static void prepare_input(uint32_t id, aclmdlDataset *dataset, const sa_input *input, size_t index)
{
    int64_t dims[SA_MAX_RANK] = {0};
    for (size_t i = 0; i < input->shape.rank; i++)
        dims[i] = input->ranges[i].low;
    aclTensorDesc *desc =
        aclCreateTensorDesc(input->type, (int)input->shape.rank, dims, ACL_FORMAT_ND);
    aclmdlSetDatasetTensorDesc(dataset, desc, index);
    aclDestroyTensorDesc(desc);
    if (!input->aipp)
        return;
    aclmdlAIPP *params = aclmdlCreateAIPP(sa_min(dims[0], MAX_BUFFERS));
    aclmdlSetAIPPInputFormat(params, ACL_RGB888_U8);
    aclmdlSetAIPPSrcImageSize(params, (int32_t)dims[3], (int32_t)dims[2]);
    aclmdlSetAIPPByInputIndex(id, dataset, index, params);
    aclmdlDestroyAIPP(params);
}

static void run(uint32_t id, const sa_signature *signature)
{
    aclmdlDataset *inputs = make_dataset(signature->input_descs, signature->input_desc_count);
    aclmdlDataset *outputs = make_dataset(signature->output_descs, signature->output_count);
    for (size_t i = 0; i < signature->gear_width; i++) {
        int32_t *gear =
            aclGetDataBufferAddr(aclmdlGetDatasetBuffer(inputs, signature->input_count));
        gear[i] = (int32_t)signature->gears[i];
    }
    for (size_t i = 0; i < signature->input_count; i++)
        prepare_input(id, inputs, &signature->inputs[i], i);
    aclmdlExecute(id, inputs, outputs);
    free_dataset(inputs);
    free_dataset(outputs);
}

bool use_model(sa_bytes image)
{
    static bool started;
    if (!started)
        started = aclInit(NULL) == ACL_SUCCESS && aclrtSetDevice(0) == ACL_SUCCESS;
    assert(started);
    uint32_t id;
    if (aclmdlLoadFromMem(image.data, image.size, &id) != ACL_SUCCESS)
        return false;
    sa_model *model;
    assert(sa_model_use(id, &model) == ACL_SUCCESS);
    describe(id, model->signature);
    if (is_small(model->signature))
        run(id, model->signature);
    sa_model_end_use(model);
    assert(aclmdlUnload(id) == ACL_SUCCESS);
    return true;
}

static void assert_reads_back(sa_bytes image, const sa_signature *written)
{
    sa_signature *read;
    sa_buffer texts[2] = {{0}};
    assert(sa_om_read(image, &read) == ACL_SUCCESS);
    sa_signature_write(written, &texts[0]);
    sa_signature_write(read, &texts[1]);
    assert(strcmp(sa_buffer_text(&texts[0]), sa_buffer_text(&texts[1])) == 0);
    sa_buffer_free(&texts[0]);
    sa_buffer_free(&texts[1]);
    sa_release(read);
}

bool convert_model(sa_bytes onnx, const sa_convert_options *options)
{
    sa_converted result;
    bool accepted = sa_convert(&(sa_model_source){.bytes = onnx, .path = FILES "model.onnx"},
                               options, &result) == ACL_SUCCESS;
    assert_printable(sa_buffer_text(&result.advice), true);
    if (accepted) {
        sa_bytes image = {result.image.data, result.image.size};
        assert_reads_back(image, result.signature);
        assert(use_model(image));
    }
    sa_converted_free(&result);
    return accepted;
}
