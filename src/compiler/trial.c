#include "compiler/trial.h"

#include <string.h>

#include "base/arith.h"
#include "base/resource.h"
#include "onnx/onnx.h"
#include "tensor/dtype.h"

enum { MAX_INPUT_BYTES = 1 << 28 };

// Any of these may be invalid for one model or another, as an index or as a divisor.
typedef enum content { ZEROS, ONES, ONES_IN_FLOATS, CONTENT_COUNT } content;

typedef struct runner {
    sa_trial *trial;
    const sa_signature *signature;
    sa_session *session;
    sa_engine_tensor *inputs; // The model's, and then the weights that are withheld.
    size_t input_count;
    sa_engine_tensor *results;
    char **names; // Of the inputs that are weights, and then of the results.
    size_t name_count;
    void *zeros; // Stands in for all those weights, and is never written.
} runner;

static bool inputs_fit(const sa_signature *signature, size_t gear)
{
    size_t total = 0;
    for (size_t i = 0; i < signature->input_count && total <= MAX_INPUT_BYTES; i++) {
        const sa_input *input = &signature->inputs[i];
        int64_t dims[SA_MAX_RANK];
        size_t size;
        sa_input_dims(signature, input, gear, dims);
        sa_tensor_bytes(input->type, dims, input->shape.rank, &size);
        total += size;
    }
    return total <= MAX_INPUT_BYTES;
}

static bool add_inputs(runner *self)
{
    for (size_t i = 0; i < self->signature->input_count; i++) {
        const sa_input *input = &self->signature->inputs[i];
        sa_engine_tensor *tensor = &self->inputs[self->input_count++];
        *tensor = (sa_engine_tensor){
            .name = input->engine_name, .type = input->type, .rank = input->shape.rank};
        sa_input_dims(self->signature, input, self->trial->probe.gear, tensor->dims);
        sa_tensor_bytes(tensor->type, tensor->dims, tensor->rank, &tensor->size);
        if (!(tensor->data = sa_malloc(tensor->size)))
            return false;
    }
    return true;
}

static const char *keep_name(runner *self, sa_bytes name)
{
    char *text = sa_calloc(name.size + 1, 1);
    if (text)
        self->names[self->name_count++] = memcpy(text, name.data, name.size);
    return text;
}

static bool add_weights(runner *self)
{
    const sa_graph *graph = &self->trial->conversion->graph;
    size_t largest = 0;
    for (sa_wire wire = {.rest = graph->main}; sa_wire_next(&wire);) {
        if (wire.tag != ONNX_GRAPH_INITIALIZER ||
            !sa_probe_withholds(&self->trial->probe, graph, sa_graph_weights_name(&wire)))
            continue;
        sa_onnx_dims dims = sa_onnx_read_dims(wire.content, ONNX_TENSOR_DIMS_FIELD);
        sa_engine_tensor *tensor = &self->inputs[self->input_count++];
        *tensor = (sa_engine_tensor){
            .name = keep_name(self, sa_graph_weights_name(&wire)),
            .type = sa_onnx_type_to_acl(sa_wire_find_number(wire.content, ONNX_TENSOR_TYPE)),
            .size = (size_t)sa_onnx_tensor_bytes(wire.content),
            .rank = dims.rank};
        if (!tensor->name)
            return false;
        memcpy(tensor->dims, dims.at, sizeof tensor->dims);
        largest = sa_max(largest, tensor->size);
    }
    self->zeros = sa_calloc(largest, 1);
    for (size_t i = self->signature->input_count; i < self->input_count; i++)
        self->inputs[i].data = self->zeros;
    return self->zeros != NULL;
}

static bool allocate(runner *self)
{
    size_t weights = sa_wire_count(self->trial->conversion->graph.main, ONNX_GRAPH_INITIALIZER);
    size_t results = self->trial->probe.value_count;
    self->inputs = sa_calloc(self->signature->input_count + weights, sizeof *self->inputs);
    self->results = sa_calloc(results, sizeof *self->results);
    self->names = sa_calloc(weights + results, sizeof *self->names);
    if (!self->inputs || !self->results || !self->names || !add_inputs(self) || !add_weights(self))
        return false;
    for (size_t i = 0; i < results; i++)
        if (!(self->results[i].name = keep_name(self, sa_bytes_of(sa_probe_output_name(i).text))))
            return false;
    return true;
}

static void release(runner *self)
{
    for (size_t i = 0; i < sa_min(self->input_count, self->signature->input_count); i++)
        sa_free(self->inputs[i].data);
    for (size_t i = 0; i < self->name_count; i++)
        sa_free(self->names[i]);
    sa_free(self->inputs);
    sa_free(self->results);
    sa_free(self->names);
    sa_free(self->zeros);
    sa_engine_close(self->session);
}

static void fill(sa_engine_tensor *tensor, content with)
{
    // Little-endian, so any integer type takes the first bytes of a 1.
    uint64_t one = tensor->type == ACL_FLOAT     ? 0x3F800000
                   : tensor->type == ACL_DOUBLE  ? 0x3FF0000000000000
                   : tensor->type == ACL_FLOAT16 ? 0x3C00
                   : tensor->type == ACL_BF16    ? 0x3F80
                                                 : with == ONES;
    size_t step = sa_dtype_size(tensor->type);
    memset(tensor->data, 0, tensor->size);
    for (size_t at = 0; with != ZEROS && at < tensor->size; at += step)
        memcpy((uint8_t *)tensor->data + at, &one, step);
}

static aclError run_once(runner *self, content with, sa_capture *capture)
{
    size_t count = self->trial->probe.value_count;
    for (size_t i = 0; i < self->signature->input_count; i++)
        fill(&self->inputs[i], with);
    for (size_t i = 0; i < count; i++)
        self->results[i] = (sa_engine_tensor){.name = self->results[i].name, .unsized = true};
    sa_capture_begin(capture);
    aclError status =
        sa_engine_run(self->session, self->inputs, self->input_count, self->results, count);
    sa_capture_end(capture);
    for (size_t i = 0; i < count; i++)
        sa_engine_release(&self->results[i]);
    return status;
}

// Returns false if not even the ranks agree.
static bool merge_results(runner *self, bool first)
{
    for (size_t i = 0; i < self->trial->probe.value_count; i++) {
        sa_engine_tensor *kept = &self->trial->shapes[i];
        const sa_engine_tensor *result = &self->results[i];
        if (first)
            *kept = *result;
        if (kept->rank != result->rank)
            return false;
        for (size_t dim = 0; dim < kept->rank; dim++)
            if (kept->dims[dim] != result->dims[dim])
                kept->dims[dim] = -1;
    }
    return true;
}

// Division by zero and lack of memory give the same message for every input, but are not caused by
// a shape.
static bool blames_the_model(const char *message)
{
    return !strstr(message, "by zero") && !strcasestr(message, "alloc");
}

static aclError run_contents(runner *self, unsigned wanted)
{
    sa_trial *trial = self->trial;
    unsigned successes = 0;
    bool same_failure = true;
    for (content with = ZEROS; with < CONTENT_COUNT && successes < wanted; with++) {
        sa_capture capture;
        aclError status = run_once(self, with, &capture);
        if (status == SA_NO_MEMORY)
            return SA_NO_MEMORY_FOR("a trial run");
        if (status == ACL_SUCCESS && !merge_results(self, successes++ == 0))
            break;
        if (with == ZEROS)
            memcpy(trial->failure, capture.message, sizeof trial->failure);
        same_failure &= status != ACL_SUCCESS && strcmp(trial->failure, capture.message) == 0;
        trial->succeeded = successes == wanted;
    }
    if (!same_failure || !blames_the_model(trial->failure))
        trial->failure[0] = '\0';
    return ACL_SUCCESS;
}

aclError sa_trial_run(sa_trial *trial)
{
    runner self = {.trial = trial, .signature = trial->conversion->signature};
    trial->succeeded = false;
    trial->failure[0] = '\0';
    if (!inputs_fit(self.signature, trial->probe.gear))
        return ACL_SUCCESS;
    aclError status = sa_probe_open(trial->conversion, &trial->probe, SA_FOR_TRIAL, &self.session);
    if (status == ACL_SUCCESS)
        status = allocate(&self) ? run_contents(&self, trial->needs_shapes ? 2 : 1)
                                 : SA_NO_MEMORY_FOR("a trial run");
    release(&self);
    return status;
}
