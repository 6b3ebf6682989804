// Settles each output's type, and its shape in each gear: by inference, and then by trial runs.

#include <string.h>

#include "base/dtype.h"
#include "base/resource.h"
#include "model/onnx.h"
#include "model/probe.h"

enum { MAX_TRIAL_BYTES = 1 << 28 };

typedef struct settler {
    sa_conversion *conversion;
    sa_signature *signature;
    bool *data_shaped;
    const bool *withheld; // NULL if there are no such weights.
    sa_engine_tensor *inputs;
    // The outputs that a trial could settle: their positions, and their shapes on zeros and ones.
    size_t *open;
    sa_engine_tensor *on_zeros, *on_ones;
    size_t open_count;
} settler;

static aclError store_shape(sa_signature *signature, sa_shape *shape,
                            const sa_engine_tensor *tensor)
{
    *shape = (sa_shape){tensor->rank, sa_signature_alloc(signature, tensor->rank, sizeof(int64_t))};
    if (!shape->dims)
        return SA_NO_MEMORY;
    for (size_t i = 0; i < tensor->rank; i++)
        shape->dims[i] = tensor->dims[i] < 0 ? -1 : tensor->dims[i];
    return ACL_SUCCESS;
}

static aclError infer_output(settler *self, sa_session *session, size_t gear, size_t index)
{
    sa_output *output = &self->signature->outputs[index];
    sa_source_output *source = &self->conversion->outputs[index];
    sa_engine_tensor tensor, its_shape;
    SA_TRY(sa_engine_infer(session, index, &tensor));
    SA_TRY(sa_engine_infer(session, self->signature->output_count + index, &its_shape));
    output->type = tensor.type;
    if (output->type == ACL_DT_UNDEFINED)
        return SA_INVALID("output \"%s\" " SA_ONNX_TYPE_RULE, output->tensor_name);
    if (tensor.rank == 0 && (its_shape.rank != 1 || its_shape.dims[0] != 0)) {
        source->rank_guessed = true;
        bool stated = source->stated_rank != SA_RANK_UNKNOWN && source->stated_rank > 0;
        tensor.rank = stated ? source->stated_rank : 1;
        memset(tensor.dims, -1, sizeof tensor.dims);
    }
    if (sa_dims_open(tensor.dims, tensor.rank) && !self->signature->ranged &&
        !self->data_shaped[source->value])
        self->open[self->open_count++] = index;
    return store_shape(self->signature, &output->shapes[gear], &tensor);
}

// Returns false if the inputs are too large for a trial.
static bool shape_inputs(settler *self, size_t gear)
{
    size_t total = 0;
    for (size_t i = 0; i < self->signature->input_count && total <= MAX_TRIAL_BYTES; i++) {
        const sa_input *input = &self->signature->inputs[i];
        sa_engine_tensor *tensor = &self->inputs[i];
        *tensor = (sa_engine_tensor){
            .name = input->engine_name, .type = input->type, .rank = input->shape.rank};
        sa_input_dims(self->signature, input, gear, tensor->dims);
        sa_tensor_bytes(tensor->type, tensor->dims, tensor->rank, &tensor->size);
        total += tensor->size;
    }
    return total <= MAX_TRIAL_BYTES;
}

static void fill_with_ones(sa_engine_tensor *tensor)
{
    // Little-endian, so any integer type takes the first bytes of a 1.
    uint64_t one = tensor->type == ACL_FLOAT     ? 0x3F800000
                   : tensor->type == ACL_DOUBLE  ? 0x3FF0000000000000
                   : tensor->type == ACL_FLOAT16 ? 0x3C00
                   : tensor->type == ACL_BF16    ? 0x3F80
                                                 : 1;
    size_t step = sa_dtype_size(tensor->type);
    for (size_t at = 0; at < tensor->size; at += step)
        memcpy((uint8_t *)tensor->data + at, &one, step);
}

// A trial that fails only leaves outputs unsized, so it has no message.
static aclError run_trial(settler *self, sa_session *session, sa_engine_tensor *results)
{
    for (size_t i = 0; i < self->open_count; i++)
        results[i] = (sa_engine_tensor){.name = self->signature->outputs[self->open[i]].engine_name,
                                        .unsized = true};
    sa_capture ignored;
    sa_capture_begin(&ignored);
    aclError status = sa_engine_run(session, self->inputs, self->signature->input_count, results,
                                    self->open_count);
    sa_capture_end(&ignored);
    for (size_t i = 0; i < self->open_count; i++)
        sa_engine_release(&results[i]);
    return status;
}

// Zeros settle the shapes. Ones then expose those that follow the data after all, as the length
// of a Range can, and which would otherwise fail every real run.
static aclError try_inputs(settler *self, sa_session *session, size_t gear)
{
    aclError on_zeros = run_trial(self, session, self->on_zeros), on_ones = on_zeros;
    if (on_zeros == ACL_SUCCESS) {
        for (size_t i = 0; i < self->signature->input_count; i++)
            fill_with_ones(&self->inputs[i]);
        on_ones = run_trial(self, session, self->on_ones);
    }
    if (on_ones == SA_NO_MEMORY)
        return SA_NO_MEMORY_FOR("a trial run");
    for (size_t i = 0; i < self->open_count && on_zeros == ACL_SUCCESS; i++) {
        sa_engine_tensor *first = &self->on_zeros[i];
        const sa_engine_tensor *second = on_ones == ACL_SUCCESS ? &self->on_ones[i] : first;
        if (first->rank != second->rank)
            continue;
        for (size_t dim = 0; dim < first->rank; dim++)
            if (first->dims[dim] != second->dims[dim])
                first->dims[dim] = -1;
        sa_output *output = &self->signature->outputs[self->open[i]];
        SA_TRY(store_shape(self->signature, &output->shapes[gear], first));
    }
    return ACL_SUCCESS;
}

static aclError settle_by_trial(settler *self, sa_session *session, size_t gear)
{
    bool allocated = true;
    for (size_t i = 0; i < self->signature->input_count; i++)
        allocated &= (self->inputs[i].data = sa_calloc(self->inputs[i].size, 1)) != NULL;
    aclError status = allocated ? try_inputs(self, session, gear) : SA_NO_MEMORY_FOR("a trial run");
    for (size_t i = 0; i < self->signature->input_count; i++)
        sa_free(self->inputs[i].data);
    return status;
}

// The caller closes `*session`, whatever the result.
static aclError settle_in_session(settler *self, size_t gear, sa_session **session)
{
    SA_TRY(sa_probe_open(self->conversion, gear, self->withheld, session));
    self->open_count = 0;
    for (size_t i = 0; i < self->signature->output_count; i++)
        SA_TRY(infer_output(self, *session, gear, i));
    if (self->open_count == 0 || !shape_inputs(self, gear))
        return ACL_SUCCESS;
    if (self->withheld) {
        sa_engine_close(*session);
        *session = NULL;
        self->withheld = NULL; // The other gears will need a trial too.
        SA_TRY(sa_probe_open(self->conversion, gear, NULL, session));
    }
    return settle_by_trial(self, *session, gear);
}

static aclError settle_gear(settler *self, size_t gear)
{
    sa_session *session = NULL;
    aclError status = settle_in_session(self, gear, &session);
    sa_engine_close(session);
    return status;
}

static aclError settle_all(settler *self)
{
    sa_signature *signature = self->signature;
    size_t variants = sa_variant_count(signature);
    for (size_t i = 0; i < signature->output_count; i++)
        if (!(signature->outputs[i].shapes =
                  sa_signature_alloc(signature, variants, sizeof(sa_shape))))
            return SA_NO_MEMORY;
    if (signature->gear_count > 0) { // Loading leaves these dims open, so that must work too.
        sa_session *session = NULL;
        SA_TRY(sa_probe_open(self->conversion, SA_NO_GEAR, self->withheld, &session));
        sa_engine_close(session);
    }
    for (size_t gear = 0; gear < variants; gear++)
        SA_TRY(settle_gear(self, gear));
    return ACL_SUCCESS;
}

aclError sa_convert_settle_shapes(sa_conversion *self)
{
    size_t inputs = self->signature->input_count, outputs = self->signature->output_count;
    settler work = {.conversion = self,
                    .signature = self->signature,
                    .data_shaped = sa_graph_data_shaped(&self->graph),
                    .inputs = sa_calloc(inputs + 2 * outputs, sizeof(sa_engine_tensor)),
                    .open = sa_calloc(outputs, sizeof(size_t))};
    bool *withheld = sa_calloc(self->graph.value_count, sizeof *withheld);
    aclError status;
    if (work.data_shaped && work.inputs && work.open && withheld) {
        if (sa_probe_choose_withheld(&self->graph, work.data_shaped, withheld))
            work.withheld = withheld;
        work.on_zeros = work.inputs + inputs;
        work.on_ones = work.on_zeros + outputs;
        status = settle_all(&work);
    } else {
        status = SA_NO_MEMORY_FOR("the outputs' shapes");
    }
    sa_free(work.data_shaped);
    sa_free(work.inputs);
    sa_free(work.open);
    sa_free(withheld);
    return status;
}
