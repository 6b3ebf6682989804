// Stands in for ONNX Runtime, which is slow to fuzz through and not ours to fix. It reads and
// writes every byte that it is handed. The bits of a model's `model_version` choose its answers.
#include <stdlib.h>
#include <string.h>

#include "engine/engine.h"
#include "fuzz.h"
#include "onnx/onnx.h"
#include "onnx/unsigned_products.h"
#include "tensor/dtype.h"

enum { MODEL_VERSION = SA_NUMBER_TAG(5) };
enum { SCALAR = 1, OPEN_DIM = 2, FOLLOWS_DATA = 4, RUN_FAILS = 8, REFUSES = 16, NO_TYPE = 32 };

struct sa_session {
    uint64_t answers;
    size_t output_count;
};

// Conversion fills the inputs for a trial run if an output has an open dim, and the fuzzer
// would spend its time on that.
static bool has_large_input(sa_bytes graph)
{
    double total = 0;
    for (sa_wire field = {.rest = graph}; sa_wire_next(&field);) {
        if (field.tag != ONNX_GRAPH_INPUT)
            continue;
        sa_bytes shape = sa_wire_find(sa_onnx_tensor_type(field.content), ONNX_TENSOR_TYPE_SHAPE);
        double count = 1;
        for (sa_wire dim = {.rest = shape}; sa_wire_next(&dim);)
            count *= 1 + (double)sa_wire_find_number(dim.content, ONNX_DIM_VALUE);
        total += count;
    }
    return total > 1 << 16;
}

aclError sa_engine_open(sa_bytes model, sa_purpose purpose, sa_engine_hook *hook,
                        sa_session **out_session)
{
    (void)hook;
    sa_bytes graph = sa_wire_find(model, ONNX_MODEL_GRAPH);
    sa_session session = {sa_wire_find_number(model, MODEL_VERSION),
                          sa_wire_count(graph, ONNX_GRAPH_OUTPUT)};
    if (purpose == SA_FOR_SHAPES) { // The rewriter made it.
        assert(sa_onnx_check(model, NULL) == ACL_SUCCESS);
        if (has_large_input(graph))
            session.answers &= ~(uint64_t)(SCALAR | OPEN_DIM);
    }
    sa_buffer copy = {0};
    if (sa_onnx_unsign_products(model, &copy) == ACL_SUCCESS && copy.size)
        assert(sa_onnx_check((sa_bytes){copy.data, copy.size}, NULL) == ACL_SUCCESS);
    sa_buffer_free(&copy);
    if (session.answers & REFUSES)
        return SA_FAIL(ACL_ERROR_GE_LOAD_MODEL, "the stand-in refuses the model");
    *out_session = (sa_session *)exact_copy((sa_bytes){(uint8_t *)&session, sizeof session});
    return ACL_SUCCESS;
}

void sa_engine_close(sa_session *session)
{
    free(session);
}

aclError sa_engine_infer(sa_session *session, size_t index, sa_engine_tensor *out_tensor)
{
    assert(index < session->output_count);
    out_tensor->type = session->answers & NO_TYPE ? ACL_DT_UNDEFINED : ACL_FLOAT;
    out_tensor->rank = session->answers & SCALAR ? 0 : 2;
    out_tensor->dims[0] = 2;
    out_tensor->dims[1] = session->answers & OPEN_DIM ? -1 : 3;
    return ACL_SUCCESS;
}

static void assert_consistent(const sa_engine_tensor *tensor)
{
    size_t size = sa_dtype_size(tensor->type);
    for (size_t i = 0; i < tensor->rank; i++) {
        assert(tensor->dims[i] >= 0);
        size *= (size_t)tensor->dims[i];
    }
    assert(tensor->name && size == tensor->size);
    assert((uintptr_t)tensor->data % sa_dtype_size(tensor->type) == 0);
}

aclError sa_engine_run(sa_session *session, const sa_engine_tensor *inputs, size_t input_count,
                       sa_engine_tensor *outputs, size_t output_count)
{
    bool has_ones = false;
    for (const sa_engine_tensor *input = inputs; input < inputs + input_count; input++) {
        assert_consistent(input);
        has_ones |= input->size && memchr(input->data, 1, input->size);
    }
    if (session->answers & RUN_FAILS)
        return SA_FAIL(ACL_ERROR_RT_MODEL_EXECUTE, "the stand-in fails to run the model");
    for (sa_engine_tensor *output = outputs; output < outputs + output_count; output++) {
        if (output->unsized) {
            output->type = ACL_UINT8;
            output->rank = 1;
            output->size = output->dims[0] = has_ones && session->answers & FOLLOWS_DATA ? 5 : 4;
            output->data = output->held = malloc(output->size);
        }
        assert_consistent(output);
        if (output->size)
            memset(output->data, 0, output->size);
    }
    return ACL_SUCCESS;
}

void sa_engine_release(sa_engine_tensor *tensor)
{
    free(tensor->held);
    tensor->held = NULL;
}
