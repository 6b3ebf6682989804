#include "precision/types.h"

#include "engine/engine.h"
#include "onnx/onnx.h"
#include "onnx/status.h"

// The engine would hold the weights twice more, and their content decides no type.
static bool put_as_input(const sa_graph *graph, sa_bytes tensor, sa_buffer *out)
{
    const sa_bytes name = sa_wire_find(tensor, ONNX_TENSOR_NAME);
    const sa_onnx_dims dims = sa_onnx_read_dims(tensor, ONNX_TENSOR_DIMS_FIELD);
    if (!sa_onnx_is_bulk(tensor) || name.size == 0 || dims.rank > ACL_MAX_DIM_CNT)
        return false;
    if (graph->values[sa_graph_find(graph, name)].input)
        return true;
    const size_t input = sa_wire_begin(out, ONNX_GRAPH_INPUT);
    sa_wire_put_bytes(out, ONNX_VALUE_NAME, name);
    const size_t type = sa_wire_begin(out, ONNX_VALUE_TYPE),
                 kind = sa_wire_begin(out, ONNX_TYPE_TENSOR);
    sa_wire_put_number(out, ONNX_TENSOR_TYPE_ELEMENT,
                       sa_wire_find_number(tensor, ONNX_TENSOR_TYPE));
    const size_t shape = sa_wire_begin(out, ONNX_TENSOR_TYPE_SHAPE);
    for (size_t i = 0; i < dims.rank; i++) {
        const size_t dim = sa_wire_begin(out, ONNX_SHAPE_DIM);
        sa_wire_put_number(out, ONNX_DIM_VALUE, (uint64_t)dims.at[i]);
        sa_wire_end(out, dim);
    }
    sa_wire_end(out, shape);
    sa_wire_end(out, kind);
    sa_wire_end(out, type);
    sa_wire_end(out, input);
    return true;
}

// Its outputs are all that the main graph's nodes compute.
static void write_probe(const sa_graph *graph, bool withholds, sa_buffer *out)
{
    for (sa_wire wire = {.rest = graph->model}; sa_wire_next(&wire);)
        if (wire.tag != ONNX_MODEL_GRAPH)
            sa_wire_put_field(out, &wire);
    const size_t begun = sa_wire_begin(out, ONNX_MODEL_GRAPH);
    for (sa_wire wire = {.rest = graph->main}; sa_wire_next(&wire);)
        if (wire.tag != ONNX_GRAPH_OUTPUT && !(withholds && wire.tag == ONNX_GRAPH_INITIALIZER &&
                                               put_as_input(graph, wire.content, out)))
            sa_wire_put_field(out, &wire);
    for (size_t i = 0; i < graph->value_count; i++) {
        if (graph->values[i].producer == SA_NONE)
            continue;
        const size_t output = sa_wire_begin(out, ONNX_GRAPH_OUTPUT);
        sa_wire_put_bytes(out, ONNX_VALUE_NAME, graph->values[i].name);
        sa_wire_end(out, output);
    }
    sa_wire_end(out, begun);
}

static aclError open_probe(const sa_graph *graph, bool withholds, sa_session **out_session)
{
    sa_buffer probe = {0};
    write_probe(graph, withholds, &probe);
    const aclError status = probe.failed ? SA_NO_MEMORY_FOR("a copy of the model")
                                         : sa_engine_open((sa_bytes){probe.data, probe.size},
                                                          SA_FOR_SHAPES, NULL, out_session);
    sa_buffer_free(&probe);
    return status;
}

aclError sa_graph_infer_types(const sa_graph *graph, uint8_t *out_types)
{
    sa_session *session = NULL;
    sa_capture unheard;
    sa_capture_begin(&unheard);
    aclError status = open_probe(graph, true, &session);
    sa_capture_end(&unheard);
    if (status != ACL_SUCCESS) // Some kernels insist on their weights.
        SA_TRY(status = open_probe(graph, false, &session));
    for (size_t i = 0, output = 0; i < graph->value_count && status == ACL_SUCCESS; i++) {
        sa_engine_tensor tensor = {0};
        out_types[i] = (uint8_t)graph->values[i].stated_type;
        if (graph->values[i].producer != SA_NONE &&
            (status = sa_engine_infer(session, output++, &tensor)) == ACL_SUCCESS)
            out_types[i] = tensor.onnx_type ? (uint8_t)tensor.onnx_type : SA_TYPE_NO_TENSOR;
    }
    sa_engine_close(session);
    return status;
}
