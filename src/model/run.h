// One execution of a model.
#pragma once

#include "model/dataset.h"
#include "model/model.h"
#include "onnx/status.h"
#include "runtime/stream.h"

#define SA_BAD_RUN(...) SA_FAIL(ACL_ERROR_GE_PARAM_INVALID, __VA_ARGS__)

// What a dataset said about one buffer when the call was made.
typedef struct sa_run_slot {
    aclDataBuffer *buffer;
    size_t stated;        // The buffer's size.
    sa_tensor_desc *desc; // Retained. For inputs with ranges only, and it may be NULL.
    void *allocated;      // For an empty buffer of an unsized output.
} sa_run_slot;

// The slots and the spans are the inputs, followed by the outputs. A span's size is an upper bound
// until the run starts, and from then on exact. Each run works on a copy of its command's arrays.
typedef struct sa_run {
    sa_span *spans;
    sa_run_slot *slots;
    size_t span_count;
    sa_model *model; // In use.
    const sa_signature *signature;
    sa_dataset *outputs; // Retained.
    const aclmdlDataset *outputs_handle;
    bool queued;
    // While it runs:
    size_t gear;          // 0 without gears.
    unsigned dump_number; // From 1, once SOFTACL_DUMP has given it one.
    sa_workspace *workspace;
    sa_access_set *accesses;
} sa_run;

// Checks that the buffer of an input or output holds `size` bytes, and narrows its span to them.
aclError sa_run_claim(sa_run *run, size_t index, const sa_io_desc *io, size_t size);

// In this order. The first two point the workspace's tensors at their data.
aclError sa_run_prepare_inputs(sa_run *run);
aclError sa_run_prepare_outputs(sa_run *run);
aclError sa_run_deliver_outputs(sa_run *run); // It releases the engine's results.

// Makes the tensor of an input with AIPP, whose dims are those of the gear, from its images.
aclError sa_run_aipp(sa_run *run, size_t index);

// Whether an input takes images of the size that AIPP makes: in `gear`, or with SA_NO_GEAR in any.
aclError sa_validate_aipp_size(const sa_signature *signature, const sa_input *input, size_t gear,
                               sa_aipp_xy size, aclError code);

// For checked mode: what a run has accessed, and the pictures that AIPP is about to read.
void sa_run_describe(const sa_run *run, bool succeeded);
void sa_run_describe_images(sa_run *run, size_t index, const sa_aipp_settings *settings,
                            const sa_aipp_tensor *tensor);

// Whether the engine can use a tensor where it lies.
bool sa_run_aligned(const sa_span *span, aclDataType type);
