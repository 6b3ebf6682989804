// Finds each output's type, and its shape in each gear: by inference, and then by trial runs.

#include <string.h>

#include "base/resource.h"
#include "base/text.h"
#include "compiler/trial.h"
#include "onnx/onnx.h"

typedef struct inference {
    sa_conversion *conversion;
    sa_signature *signature;
    bool *data_shaped;
    const bool *withheld; // NULL if there are no such weights.
    bool *in_trial;       // What is needed and has no shape that depends on data.
    // The outputs whose shapes a trial run could determine: their positions, values and shapes.
    size_t *open;
    uint32_t *open_values;
    sa_engine_tensor *open_shapes;
    size_t open_count;
} inference;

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

static aclError infer_output(inference *self, sa_session *session, size_t gear, size_t index)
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
    if (sa_dims_open(tensor.dims, tensor.rank) && self->in_trial[source->value]) {
        self->open[self->open_count] = index;
        self->open_values[self->open_count++] = source->value;
    }
    return store_shape(self->signature, &output->shapes[gear], &tensor);
}

static aclError infer_outputs(inference *self, size_t gear)
{
    sa_probe probe = {gear, self->withheld, self->conversion->needed, NULL, 0};
    sa_session *session = NULL;
    aclError status = sa_probe_open(self->conversion, &probe, SA_FOR_SHAPES, &session);
    self->open_count = 0;
    for (size_t i = 0; i < self->signature->output_count && status == ACL_SUCCESS; i++)
        status = infer_output(self, session, gear, i);
    sa_engine_close(session);
    return status;
}

// The engine runs every node that it is given, but wants an output. Inputs are always tensors.
static bool choose_any_output(inference *self)
{
    for (size_t i = 0; i < self->signature->output_count; i++)
        if (self->in_trial[self->open_values[0] = self->conversion->outputs[i].value])
            return true;
    if (self->signature->input_count > 0)
        self->open_values[0] = self->conversion->inputs[0].value;
    return self->signature->input_count > 0;
}

static aclError refuse_gear(const sa_signature *signature, size_t gear, const char *failure)
{
    if (signature->gear_count == 0)
        return SA_INVALID("the model cannot run at the shapes of its inputs: %s", failure);
    return SA_INVALID("the model cannot run in the gear %s: %s",
                      sa_format_dims(sa_gear_at(signature, gear), signature->gear_width).text,
                      failure);
}

static aclError try_gear(inference *self, size_t gear)
{
    bool verifies = self->conversion->options->verify;
    if (self->open_count == 0 && !(verifies && choose_any_output(self)))
        return ACL_SUCCESS;
    sa_trial trial = {.conversion = self->conversion,
                      .probe = {gear, self->withheld, self->in_trial, self->open_values,
                                self->open_count ? self->open_count : 1},
                      .needs_shapes = self->open_count > 0,
                      .shapes = self->open_shapes};
    SA_TRY(sa_trial_run(&trial));
    if (verifies && trial.failure[0])
        return refuse_gear(self->signature, gear, trial.failure);
    for (size_t i = 0; i < self->open_count && trial.succeeded; i++)
        SA_TRY(store_shape(self->signature, &self->signature->outputs[self->open[i]].shapes[gear],
                           &self->open_shapes[i]));
    return ACL_SUCCESS;
}

static aclError infer_all(inference *self)
{
    sa_signature *signature = self->signature;
    size_t variants = sa_variant_count(signature);
    for (size_t i = 0; i < signature->output_count; i++)
        if (!(signature->outputs[i].shapes =
                  sa_signature_alloc(signature, variants, sizeof(sa_shape))))
            return SA_NO_MEMORY;
    if (signature->gear_count > 0) { // Loading leaves these dims open, so that must work too.
        sa_probe probe = {SA_NO_GEAR, self->withheld, self->conversion->needed, NULL, 0};
        sa_session *session = NULL;
        SA_TRY(sa_probe_open(self->conversion, &probe, SA_FOR_SHAPES, &session));
        sa_engine_close(session);
    }
    for (size_t gear = 0; gear < variants; gear++) {
        SA_TRY(infer_outputs(self, gear));
        if (!signature->ranged)
            SA_TRY(try_gear(self, gear));
    }
    return ACL_SUCCESS;
}

aclError sa_convert_infer_shapes(sa_conversion *self)
{
    size_t outputs = self->signature->output_count;
    size_t flags = self->graph.value_count + self->graph.node_count;
    inference work = {.conversion = self,
                      .signature = self->signature,
                      .data_shaped = sa_graph_data_shaped(&self->graph),
                      .in_trial = sa_calloc(flags, sizeof(bool)),
                      .open = sa_calloc(outputs, sizeof(size_t)),
                      .open_values = sa_calloc(outputs, sizeof(uint32_t)),
                      .open_shapes = sa_calloc(outputs, sizeof(sa_engine_tensor))};
    bool *withheld = sa_calloc(self->graph.value_count, sizeof *withheld);
    aclError status;
    if (work.data_shaped && work.in_trial && work.open && work.open_values && work.open_shapes &&
        withheld) {
        if (sa_probe_choose_withheld(&self->graph, work.data_shaped, withheld))
            work.withheld = withheld;
        for (size_t i = 0; i < flags; i++)
            work.in_trial[i] = self->needed[i] && !work.data_shaped[i];
        status = infer_all(&work);
    } else {
        status = SA_NO_MEMORY_FOR("the outputs' shapes");
    }
    sa_free(work.data_shaped);
    sa_free(work.in_trial);
    sa_free(work.open);
    sa_free(work.open_values);
    sa_free(work.open_shapes);
    sa_free(withheld);
    return status;
}
