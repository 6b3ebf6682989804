// The arguments of atc, one to a line. They apply to a fixed model.
#include <stdlib.h>
#include <string.h>

#include "flags.h"
#include "fuzz.h"
#include "onnx/onnx.h"

// `dims` has a digit for each dim, or "?" for an open one. NULL states no shape.
static void put_value(sa_buffer *out, uint32_t tag, const char *name, aclDataType element,
                      const char *dims)
{
    size_t value = sa_wire_begin(out, tag);
    sa_wire_put_text(out, ONNX_VALUE_NAME, name);
    size_t type = sa_wire_begin(out, ONNX_VALUE_TYPE);
    size_t tensor = sa_wire_begin(out, ONNX_TYPE_TENSOR);
    sa_wire_put_number(out, ONNX_TENSOR_TYPE_ELEMENT, (uint64_t)sa_onnx_type_from_acl(element));
    if (dims) {
        size_t shape = sa_wire_begin(out, ONNX_TENSOR_TYPE_SHAPE);
        for (; *dims; dims++) {
            size_t dim = sa_wire_begin(out, ONNX_SHAPE_DIM);
            if (*dims != '?')
                sa_wire_put_number(out, ONNX_DIM_VALUE, (uint64_t)(*dims - '0'));
            sa_wire_end(out, dim);
        }
        sa_wire_end(out, shape);
    }
    sa_wire_end(out, tensor);
    sa_wire_end(out, type);
    sa_wire_end(out, value);
}

static void put_node(sa_buffer *out, const char *name, const char *op_type, const char *input,
                     const char *output)
{
    size_t node = sa_wire_begin(out, ONNX_GRAPH_NODE);
    sa_wire_put_text(out, ONNX_NODE_NAME, name);
    sa_wire_put_text(out, ONNX_NODE_OP_TYPE, op_type);
    sa_wire_put_text(out, ONNX_NODE_INPUT, input);
    sa_wire_put_text(out, ONNX_NODE_OUTPUT, output);
    sa_wire_end(out, node);
}

// The input z has no rank, so the flags must name it. It is there only if they may.
static void put_model(sa_buffer *out, bool with_z)
{
    sa_wire_put_number(out, ONNX_MODEL_IR_VERSION, 8);
    size_t graph = sa_wire_begin(out, ONNX_MODEL_GRAPH);
    put_node(out, "first", "Abs", "x", "a");
    put_node(out, "", "Relu", "a", "b");
    put_node(out, "", "Neg", "y", "c");
    put_value(out, ONNX_GRAPH_INPUT, "x", ACL_FLOAT, "?3??");
    put_value(out, ONNX_GRAPH_INPUT, "y", ACL_INT64, "?4");
    if (with_z)
        put_value(out, ONNX_GRAPH_INPUT, "z", ACL_UINT8, NULL);
    put_value(out, ONNX_GRAPH_OUTPUT, "b", ACL_FLOAT, "?3??");
    put_value(out, ONNX_GRAPH_OUTPUT, "c", ACL_INT64, NULL);
    sa_wire_end(out, graph);
    sa_wire_put_text(out, ONNX_MODEL_OPSET, "");
}

// The fuzzer may open no file but ours.
static const char *config_path(const char *given)
{
    if (!given)
        return NULL;
    return *given == 's'   ? FILES "static.cfg"
           : *given == 'd' ? FILES "dynamic.cfg"
           : *given == 'g' ? FILES "gears.cfg"
                           : FILES "missing.cfg";
}

static bool run_atc(char **arguments, bool with_z)
{
    atc_flags flags;
    sa_buffer advice = {0}, model = {0};
    bool accepted = atc_parse_flags(arguments, &flags) == ACL_SUCCESS &&
                    (flags.help || atc_check_flags(&flags, arguments, &advice) == ACL_SUCCESS);
    assert_printable(sa_buffer_text(&advice), true);
    sa_buffer_free(&advice);
    if (!accepted || flags.help)
        return accepted;
    flags.convert.insert_op_conf = config_path(flags.convert.insert_op_conf);
    put_model(&model, with_z);
    accepted = convert_model((sa_bytes){model.data, model.size}, &flags.convert);
    sa_buffer_free(&model);
    return accepted;
}

bool fuzz(sa_bytes input)
{
    char *text = strndup((const char *)input.data, input.size), *rest = text;
    char **arguments = calloc(input.size + 2, sizeof *arguments);
    assert(text && arguments);
    bool with_z = strstr(text, "z:");
    for (size_t i = 0; rest; i++)
        arguments[i] = strdup(strsep(&rest, "\n"));
    bool accepted = run_atc(arguments, with_z);
    for (char **argument = arguments; *argument; argument++)
        free(*argument);
    free(arguments);
    free(text);
    return accepted;
}
