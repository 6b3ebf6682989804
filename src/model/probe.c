#include "model/probe.h"

#include "base/text.h"
#include "model/ascend_ops.h"
#include "model/onnx.h"

// Inference reads the content of small tensors, such as axes, and of no long ones but INT64.
enum { LEAST_WITHHELD_BYTES = 16 << 10 };

// Weights of a wrong size are left for the engine to refuse.
static bool is_bulk(sa_bytes tensor)
{
    size_t size = sa_wire_find(tensor, ONNX_TENSOR_RAW_DATA).size;
    aclDataType type = sa_onnx_type_to_acl(sa_wire_find_number(tensor, ONNX_TENSOR_TYPE));
    return size >= LEAST_WITHHELD_BYTES && type != ACL_DT_UNDEFINED && type != ACL_INT64 &&
           (int64_t)size == sa_onnx_tensor_bytes(tensor);
}

bool sa_probe_choose_withheld(const sa_graph *graph, const bool *data_shaped, bool *out_withheld)
{
    // Going over them twice keeps back a name that has two tensors, of which one is no bulk.
    for (int pass = 0; pass < 2; pass++) {
        for (sa_wire wire = {.rest = graph->main}; sa_wire_next(&wire);) {
            sa_bytes name = sa_graph_weights_name(&wire);
            bool bulk = wire.tag == ONNX_GRAPH_INITIALIZER && is_bulk(wire.content);
            if (name.size > 0 && (pass == 0 || !bulk))
                out_withheld[sa_graph_find(graph, name)] = bulk;
        }
    }
    // A node of constants is computed in advance, and a shape may follow from its result.
    for (size_t i = 0; i < graph->link_count; i++) {
        const sa_link *link = &graph->links[i];
        out_withheld[link->value] &= sa_graph_node_varies(graph, data_shaped, link->node);
    }
    bool any = false;
    for (size_t i = 0; i < graph->value_count; i++)
        any |= out_withheld[i];
    return any;
}

static aclError open_quietly(const sa_conversion *conversion, size_t gear, const bool *withheld,
                             sa_capture *capture, sa_session **out_session)
{
    sa_buffer probe = {0};
    sa_rewrite_probe(conversion, gear, withheld, &probe);
    sa_capture_begin(capture);
    aclError status = probe.failed ? SA_NO_MEMORY_FOR("a copy of the model")
                                   : sa_engine_open((sa_bytes){probe.data, probe.size},
                                                    SA_FOR_SHAPES, out_session);
    sa_capture_end(capture);
    sa_buffer_free(&probe);
    return status;
}

aclError sa_probe_open(const sa_conversion *conversion, size_t gear, const bool *withheld,
                       sa_session **out_session)
{
    sa_capture capture;
    aclError status = open_quietly(conversion, gear, withheld, &capture, out_session);
    if (status == ACL_ERROR_GE_LOAD_MODEL && withheld) // A kernel may insist on constant weights.
        status = open_quietly(conversion, gear, NULL, &capture, out_session);
    if (status == ACL_SUCCESS || (status == ACL_ERROR_GE_LOAD_MODEL &&
                                  sa_report_ascend_ops(&conversion->graph, conversion->needed)))
        return status;
    const sa_signature *signature = conversion->signature;
    if (gear == SA_NO_GEAR || signature->gear_count == 0)
        return SA_FAIL(status, "%s", capture.message);
    return SA_FAIL(status, "in the gear %s, %s",
                   sa_format_dims(sa_gear_at(signature, gear), signature->gear_width).text,
                   capture.message);
}
