#include "model/execute.h"

#include <string.h>

#include "base/arith.h"
#include "base/entry.h"
#include "base/resource.h"
#include "model/run.h"
#include "runtime/data_buffer.h"

typedef struct run_command {
    sa_command command;
    sa_run run; // As each run starts.
    sa_run_slot slots[];
} run_command;

static aclError run_in_workspace(sa_run *self)
{
    SA_TRY(sa_run_prepare_inputs(self));
    SA_TRY(sa_run_prepare_outputs(self));
    sa_engine_tensor *inputs = self->workspace->tensors;
    SA_TRY(sa_engine_run(self->model->session, inputs, self->signature->input_count,
                         inputs + self->signature->input_count, self->signature->output_count));
    const aclError status = sa_run_deliver_outputs(self);
    return status == ACL_SUCCESS && self->model->rounding
               ? sa_rounding_conclude_run(self->model->rounding)
               : status;
}

static aclError run_copy(sa_run *run)
{
    aclError status = SA_NO_MEMORY;
    if ((run->workspace = sa_workspace_take(run->model))) {
        status = run_in_workspace(run);
        sa_workspace_give_back(run->model, run->workspace);
    }
    sa_run_describe(run, status == ACL_SUCCESS);
    for (size_t i = 0; i < run->span_count; i++)
        if (run->slots[i].allocated)
            sa_span_close(&run->spans[i]);
    return status;
}

static aclError run_model(const sa_command *command, sa_access_set *accesses)
{
    sa_run run = ((const run_command *)command)->run;
    size_t span_bytes = run.span_count * sizeof *run.spans,
           slot_bytes = run.span_count * sizeof *run.slots;
    sa_span *copies = sa_malloc(span_bytes + slot_bytes);
    if (copies) {
        run.spans = memcpy(copies, run.spans, span_bytes);
        run.slots = memcpy(copies + run.span_count, run.slots, slot_bytes);
        run.accesses = accesses;
    }
    aclError status = copies ? run_copy(&run) : SA_NO_MEMORY_FOR("the run");
    sa_free(copies);
    return status != ACL_SUCCESS && run.queued ? ACL_ERROR_RT_MODEL_EXECUTE : status;
}

static void finalize_command(sa_command *command)
{
    sa_run *self = &((run_command *)command)->run;
    for (size_t i = 0; i < self->signature->input_count; i++)
        sa_release(self->slots[i].desc);
    sa_release(self->outputs);
    if (self->queued)
        atomic_fetch_sub(&self->model->queued_runs, 1);
    sa_model_end_use(self->model);
}

static aclError refuse_count(const sa_signature *signature, bool inputs, size_t given,
                             size_t wanted)
{
    const char *side = inputs ? "input" : "output";
    if (inputs && given >= signature->input_count && given < wanted)
        return SA_BAD_RUN(
            "input has %zu buffers; it must have %zu, since the extra %s needs one too", given,
            wanted, signature->input_descs[given].label);
    return SA_BAD_RUN("%s has %zu buffers; it must have %zu, one for each %s of the model", side,
                      given, wanted, side);
}

// Copies the buffers' handles, and the descriptions that matter.
static aclError copy_slots(sa_run *self, sa_dataset *dataset, bool inputs)
{
    const sa_signature *signature = self->signature;
    size_t wanted = inputs ? signature->input_desc_count : signature->output_count;
    sa_run_slot *slots = self->slots + (inputs ? 0 : signature->input_desc_count);
    sa_lock(dataset);
    size_t given = dataset->count;
    for (size_t i = 0; i < wanted && given == wanted; i++) {
        slots[i].buffer = dataset->slots[i].buffer;
        if (inputs && i < signature->input_count && signature->inputs[i].ranged &&
            !signature->inputs[i].aipp)
            slots[i].desc = sa_handle_get(dataset->slots[i].desc, &sa_tensor_desc_type, NULL);
    }
    sa_unlock(dataset);
    return given == wanted ? ACL_SUCCESS : refuse_count(signature, inputs, given, wanted);
}

static bool has_zero(const int64_t *dims, size_t rank)
{
    while (rank > 0 && dims[rank - 1] != 0)
        rank--;
    return rank > 0;
}

static aclError check_null(const sa_run *self, size_t index, const sa_io_desc *io)
{
    const sa_run_slot *slot = &self->slots[index];
    size_t inputs = self->signature->input_desc_count;
    if (index >= inputs && self->signature->outputs[index - inputs].unsized && slot->stated == 0) {
        if (self->queued)
            return SA_BAD_RUN("the buffer of %s is empty; only aclmdlExecute allocates outputs",
                              io->label);
        return ACL_SUCCESS;
    }
    if (has_zero(io->shape.dims, io->shape.rank) ||
        (slot->desc && has_zero(slot->desc->dims, slot->desc->rank)))
        return ACL_SUCCESS;
    return SA_BAD_RUN("the address in the buffer of %s must not be NULL", io->label);
}

// How many bytes the run uses may depend on what earlier tasks write. So this only retains the
// block, and gives the span its largest possible size.
static aclError open_buffer(sa_run *self, size_t index, const sa_io_desc *io, sa_access access)
{
    sa_run_slot *slot = &self->slots[index];
    void *address;
    if (!sa_data_buffer_get(slot->buffer, NULL, &address, &slot->stated)) {
        sa_check_destroyed(slot->buffer, io->label, "aclDataBuffer");
        return SA_BAD_RUN("the buffer of %s was destroyed; it must be a live aclDataBuffer",
                          io->label);
    }
    sa_span *span = &self->spans[index];
    *span = (sa_span){io->label,
                      address,
                      address != NULL,
                      access,
                      .place = SA_DEVICE_EXPECTED,
                      .is_model_output = access == SA_WRITE};
    if (!address)
        return check_null(self, index, io);
    SA_TRY(sa_span_open(span, ACL_ERROR_GE_PARAM_INVALID));
    size_t bound = sa_min(slot->stated, io->size ? io->size : PTRDIFF_MAX);
    span->size = span->block ? sa_min(bound, sa_span_room(span)) : bound;
    return ACL_SUCCESS;
}

static aclError read_datasets(sa_run *self, const aclmdlDataset *input, aclmdlDataset *output)
{
    const sa_signature *signature = self->signature;
    sa_dataset *inputs;
    SA_TRY(sa_dataset_get(output, "output", &self->outputs));
    SA_TRY(sa_dataset_get(input, "input", &inputs));
    aclError status = copy_slots(self, inputs, true);
    sa_release(inputs);
    SA_TRY(status);
    SA_TRY(copy_slots(self, self->outputs, false));
    for (size_t i = 0; i < signature->input_desc_count; i++)
        SA_TRY(open_buffer(self, i, &signature->input_descs[i], SA_READ));
    for (size_t i = 0; i < signature->output_count; i++)
        SA_TRY(open_buffer(self, signature->input_desc_count + i, &signature->output_descs[i],
                           SA_WRITE));
    return ACL_SUCCESS;
}

static aclError make_command(uint32_t id, const aclmdlDataset *input, aclmdlDataset *output,
                             bool queued, sa_command **out_command)
{
    static const sa_command_type type = {
        .run = run_model, .finalize = finalize_command, .runs_once = true};
    SA_REQUIRE(input);
    SA_REQUIRE(output);
    sa_model *model;
    SA_TRY(sa_model_use(id, &model));
    aclrtContext context = queued ? sa_context_current_handle() : sa_context_expect("runs a model");
    sa_check_model_context(model->context, context, id);
    size_t count = model->signature->input_desc_count + model->signature->output_count;
    run_command *self = sa_command_new(&type, sizeof *self + count * sizeof *self->slots, count);
    if (!self) {
        sa_model_end_use(model);
        return SA_NO_MEMORY;
    }
    self->command.cost = SIZE_MAX;
    self->command.accesses_depend_on_data = true;
    self->run = (sa_run){self->command.spans,      self->slots,     count, model, model->signature,
                         .outputs_handle = output, .queued = queued};
    if (queued)
        atomic_fetch_add(&model->queued_runs, 1);
    aclError status = read_datasets(&self->run, input, output);
    if (status == ACL_SUCCESS)
        *out_command = &self->command;
    else
        sa_release(&self->command);
    return status;
}

aclError aclmdlExecute(uint32_t modelId, const aclmdlDataset *input, aclmdlDataset *output)
{
    SA_ENTER();
    sa_command *command;
    SA_TRY(make_command(modelId, input, output, false, &command));
    SA_SCOPED sa_context *context =
        sa_check_on() ? sa_handle_get(sa_context_current_handle(), &sa_context_type, NULL) : NULL;
    if (context)
        sa_command_check_device(command, context->device);
    return sa_command_run_now(command);
}

aclError sa_model_queue_run(uint32_t id, const aclmdlDataset *input, aclmdlDataset *output,
                            aclrtStream stream)
{
    sa_command *command;
    SA_TRY(make_command(id, input, output, true, &command));
    return sa_command_submit(command, stream);
}

aclError aclmdlExecuteAsync(uint32_t modelId, const aclmdlDataset *input, aclmdlDataset *output,
                            aclrtStream stream)
{
    SA_ENTER();
    return sa_model_queue_run(modelId, input, output, stream);
}
