#include "compiler/probe.h"

#include <stdio.h>
#include <string.h>

#include "base/resource.h"
#include "base/text.h"
#include "compiler/ascend_ops.h"
#include "onnx/onnx.h"

bool sa_probe_choose_withheld(const sa_graph *graph, const bool *data_shaped, bool *out_withheld)
{
    // Two passes keep a name that has two tensors, of which only one is large.
    for (int pass = 0; pass < 2; pass++) {
        for (sa_wire wire = {.rest = graph->main}; sa_wire_next(&wire);) {
            sa_bytes name = sa_graph_weights_name(&wire);
            bool bulk = wire.tag == ONNX_GRAPH_INITIALIZER && sa_onnx_is_bulk(wire.content);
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

static aclError open_quietly(const sa_conversion *conversion, const sa_probe *probe,
                             sa_purpose purpose, sa_capture *capture, sa_session **out_session)
{
    sa_buffer model = {0};
    sa_rewrite_probe(conversion, probe, &model);
    sa_capture_begin(capture);
    aclError status = model.failed ? SA_NO_MEMORY_FOR("a copy of the model")
                                   : sa_engine_open((sa_bytes){model.data, model.size}, purpose,
                                                    NULL, out_session);
    sa_capture_end(capture);
    sa_buffer_free(&model);
    return status;
}

// The node of the main graph that the engine's message ends with, or SA_NONE.
static uint32_t find_named_node(const sa_graph *graph, const char *quoted)
{
    for (uint32_t i = 0; i < graph->node_count; i++) {
        char text[SA_MESSAGE_SIZE];
        sa_node_name name = sa_name_of_node(&graph->nodes[i]);
        snprintf(text, sizeof text, "'%.*s%s%s'", SA_BYTES_TEXT(name.stem), name.suffix,
                 *name.suffix ? SA_UNNAMED : "");
        if (graph->nodes[i].parent == SA_NONE && strcmp(text, quoted) == 0)
            return i;
    }
    return SA_NONE;
}

// Opens what comes before the node, to learn the types of its inputs.
static void list_input_types(const sa_conversion *conversion, sa_probe probe, uint32_t node,
                             sa_buffer *text)
{
    enum { MOST_LISTED = 16 };
    const sa_graph *graph = &conversion->graph;
    uint32_t values[MOST_LISTED];
    probe.values = values;
    probe.value_count = 0;
    for (size_t i = 0; i < graph->link_count && probe.value_count < MOST_LISTED; i++)
        if (graph->links[i].node == node && !graph->links[i].writes &&
            graph->links[i].position != SA_NONE)
            values[probe.value_count++] = graph->links[i].value;
    bool *kept = probe.value_count ? sa_graph_needed_for(graph, values, probe.value_count) : NULL;
    probe.kept = kept;
    sa_capture ignored;
    sa_session *session = NULL;
    if (kept &&
        open_quietly(conversion, &probe, SA_FOR_SHAPES, &ignored, &session) == ACL_SUCCESS) {
        sa_engine_tensor tensor = {0};
        for (size_t i = 0; i < probe.value_count && !sa_engine_infer(session, i, &tensor); i++)
            sa_buffer_printf(text, "%s%s", i ? ", " : ", whose inputs are ",
                             sa_onnx_type_name((uint64_t)tensor.onnx_type));
    }
    sa_engine_close(session);
    sa_free(kept);
}

// For a node in a subgraph or a function, which no probe can end at.
static void list_stated_types(const sa_graph *graph, sa_buffer *text)
{
    uint64_t listed = 1;
    for (size_t i = 0; i < graph->value_count; i++) {
        uint32_t type = graph->values[i].stated_type;
        if (type >= 64 || listed >> type & 1)
            continue;
        sa_buffer_printf(text, "%s%s",
                         listed == 1 ? ", in a subgraph or function; the model has " : ", ",
                         sa_onnx_type_name(type));
        listed |= UINT64_C(1) << type;
    }
}

// The engine says only that it "could not find an implementation", although it knows the operator.
static bool report_missing_kernel(const sa_conversion *conversion, const sa_probe *probe,
                                  const char *message)
{
    static const char before[] = "Could not find an implementation for ",
                      after[] = " node with name ";
    const char *op = strstr(message, before), *name = op ? strstr(op, after) : NULL;
    if (!name)
        return false;
    op += strlen(before);
    name += strlen(after);
    sa_buffer types = {0};
    uint32_t node = find_named_node(&conversion->graph, name);
    if (node != SA_NONE)
        list_input_types(conversion, *probe, node, &types);
    else
        list_stated_types(&conversion->graph, &types);
    int length = (int)strcspn(op, "(");
    sa_error_report("ONNX Runtime has no kernel for %.*s of opset %.*s with the element types of "
                    "node %s%s. Cast around the node to a type that has one, such as float or "
                    "int32, or export the model in another type or opset",
                    length, op, (int)strcspn(op + length + 1, ")"), op + length + 1, name,
                    sa_buffer_text(&types));
    sa_buffer_free(&types);
    return true;
}

aclError sa_probe_open(const sa_conversion *conversion, sa_probe *probe, sa_purpose purpose,
                       sa_session **out_session)
{
    sa_capture capture;
    aclError status = open_quietly(conversion, probe, purpose, &capture, out_session);
    if (status == ACL_ERROR_GE_LOAD_MODEL && probe->withheld) {
        probe->withheld = NULL;
        status = open_quietly(conversion, probe, purpose, &capture, out_session);
    }
    if (status == ACL_SUCCESS || (status == ACL_ERROR_GE_LOAD_MODEL &&
                                  (sa_report_ascend_ops(&conversion->graph, conversion->needed) ||
                                   report_missing_kernel(conversion, probe, capture.message))))
        return status;
    size_t gear = probe->gear;
    const sa_signature *signature = conversion->signature;
    if (gear == SA_NO_GEAR || signature->gear_count == 0)
        return SA_FAIL(status, "%s", capture.message);
    return SA_FAIL(status, "in the gear %s, %s",
                   sa_format_dims(sa_gear_at(signature, gear), signature->gear_width).text,
                   capture.message);
}
