#include "precision/rewrite.h"

#include <stdio.h>

#include "base/resource.h"
#include "onnx/onnx.h"
#include "onnx/status.h"
#include "onnx/write.h"
#include "precision/half.h"
#include "precision/nodes.h"
#include "precision/types.h"

enum { ONNX_TENSOR_FLOAT_DATA = SA_BYTES_TAG(4) };

// Their further inputs decide a shape, or are the parameters of integers.
static const char only_first_input[] =
    " Resize Upsample Dropout OneHot NonMaxSuppression QuantizeLinear DequantizeLinear ";
// Their results may be what the hook cannot copy.
static const char other_results[] =
    " SequenceConstruct SequenceEmpty SequenceErase SequenceInsert SplitToSequence Optional "
    "OptionalGetElement StringConcat StringNormalizer StringSplit Cast CastLike ";

typedef struct value_state {
    bool is_rounded;
    bool is_output;         // Of the main graph.
    uint32_t shared_point;  // 1 more than the point whose result all its readers take, or 0.
    sa_bytes weights;       // A TensorProto that can be rounded now, once and for all.
    uint32_t rounded_reads; // Of those weights.
} value_state;

typedef struct rewriter {
    sa_rounding *rounding;
    const sa_graph *graph;
    const uint8_t *types;
    value_state *values;
    sa_buffer *out;
    uint32_t next_node;
} rewriter;

typedef struct name {
    char text[32];
} name;

static name name_of(size_t point)
{
    name result;
    snprintf(result.text, sizeof result.text, "softacl.half.%zu", point);
    return result;
}

static size_t add_point(rewriter *self, uint32_t node, uint32_t value, bool is_output)
{
    sa_rounding *all = self->rounding;
    sa_rounding_point *points =
        sa_grow(all->points, &all->point_capacity, all->hook.id_count + 1, sizeof *points);
    self->out->failed |= !points;
    if (!points)
        return 0;
    all->points = points;
    const uint32_t producer = self->graph->values[value].producer;
    points[all->hook.id_count] = (sa_rounding_point){
        node, producer == SA_NONE || all->nodes[producer].is_exempt ? SA_NO_NODE : producer,
        is_output};
    return all->hook.id_count++;
}

static void put_hook(sa_buffer *out, size_t point, sa_bytes input, sa_bytes output)
{
    sa_onnx_put_custom_node(out, SA_HOOK_DOMAIN, SA_HOOK_OP, input, output, (int64_t)point);
}

static bool wants_input_point(const rewriter *self, uint32_t node, uint32_t value, size_t position)
{
    const sa_rounded_node *facts = &self->rounding->nodes[node];
    const bool is_float = self->types[value] == SA_TYPE_FLOAT ||
                          (self->types[value] == SA_TYPE_UNKNOWN && facts->is_matrix);
    if (!is_float ||
        (position > 0 && sa_op_is_one_of(self->graph->nodes[node].op_type, only_first_input)))
        return false;
    if (self->rounding->is_study)
        return !facts->is_exempt;
    return !self->values[value].is_rounded && sa_rounding_applies(self->rounding, node, false);
}

// Returns the point whose result the node is to read, and writes its operator unless it has one.
static size_t round_input(rewriter *self, uint32_t node, uint32_t value)
{
    value_state *state = &self->values[value];
    state->rounded_reads++;
    if (state->shared_point)
        return state->shared_point - 1;
    const size_t point = add_point(self, node, value, false);
    if (!state->weights.data)
        put_hook(self->out, point, self->graph->values[value].name,
                 sa_bytes_of(name_of(point).text));
    if (state->weights.data ||
        (!self->rounding->is_study && self->rounding->nodes[node].parent == SA_NO_NODE))
        state->shared_point = (uint32_t)point + 1;
    return point;
}

// Appends the node's new inputs to `fields`. Returns whether all their floats are now rounded.
static bool put_inputs(rewriter *self, uint32_t node, sa_bytes message, sa_buffer *fields)
{
    bool all_rounded = true;
    size_t position = 0;
    for (sa_wire wire = {.rest = message}; sa_wire_next(&wire);
         position += wire.tag == ONNX_NODE_INPUT) {
        if (wire.tag != ONNX_NODE_INPUT)
            continue;
        const uint32_t value =
            wire.content.size ? sa_graph_find(self->graph, wire.content) : SA_NONE;
        if (value != SA_NONE && wants_input_point(self, node, value, position)) {
            sa_wire_put_text(fields, ONNX_NODE_INPUT, name_of(round_input(self, node, value)).text);
            continue;
        }
        sa_wire_put_field(fields, &wire);
        all_rounded &= value == SA_NONE || self->types[value] > SA_TYPE_FLOAT ||
                       self->values[value].is_rounded;
    }
    return all_rounded;
}

static bool wants_output_point(const rewriter *self, uint32_t node, uint8_t type)
{
    const sa_rounded_node *facts = &self->rounding->nodes[node];
    if (facts->is_exempt ||
        (type != SA_TYPE_FLOAT && type != SA_TYPE_FLOAT16 && type != SA_TYPE_UNKNOWN))
        return false;
    if (type == SA_TYPE_UNKNOWN)
        return !facts->only_moves && !facts->spares_outputs &&
               !sa_op_is_one_of(self->graph->nodes[node].op_type, other_results);
    // Between its nodes the engine computes fp16 in fp32, unless an operator of ours stands there.
    return (self->rounding->is_study && type == SA_TYPE_FLOAT) ||
           (!facts->only_moves &&
            (type == SA_TYPE_FLOAT16 || sa_rounding_applies(self->rounding, node, true)));
}

// `after` gets the operators that follow the node.
static void put_output(rewriter *self, uint32_t node, const sa_wire *field, bool inputs_are_rounded,
                       sa_buffer *after)
{
    const uint32_t value =
        field->content.size ? sa_graph_find(self->graph, field->content) : SA_NONE;
    const bool has_point = value != SA_NONE && wants_output_point(self, node, self->types[value]);
    if (value != SA_NONE)
        self->values[value].is_rounded =
            has_point ? sa_rounding_applies(self->rounding, node, true)
                      : self->rounding->nodes[node].only_moves && inputs_are_rounded;
    if (!has_point) {
        sa_wire_put_field(self->out, field);
        return;
    }
    const size_t point = add_point(self, node, value, true);
    sa_wire_put_text(self->out, ONNX_NODE_OUTPUT, name_of(point).text);
    put_hook(after, point, sa_bytes_of(name_of(point).text), field->content);
}

static void put_node(rewriter *self, sa_bytes message);

static void put_attribute(rewriter *self, sa_bytes attribute)
{
    const size_t whole = sa_wire_begin(self->out, ONNX_NODE_ATTRIBUTE);
    for (sa_wire wire = {.rest = attribute}; sa_wire_next(&wire);) {
        if (wire.tag != ONNX_ATTRIBUTE_GRAPH && wire.tag != ONNX_ATTRIBUTE_GRAPHS) {
            sa_wire_put_field(self->out, &wire);
            continue;
        }
        const size_t graph = sa_wire_begin(self->out, wire.tag);
        for (sa_wire field = {.rest = wire.content}; sa_wire_next(&field);)
            if (field.tag == ONNX_GRAPH_NODE)
                put_node(self, field.content);
            else
                sa_wire_put_field(self->out, &field);
        sa_wire_end(self->out, graph);
    }
    sa_wire_end(self->out, whole);
}

static void move_to(sa_buffer *out, sa_buffer *part)
{
    sa_buffer_append(out, sa_buffer_text(part), part->size);
    out->failed |= part->failed;
    sa_buffer_free(part);
}

// The nodes come in the order in which onnx/graph.h numbers them.
static void put_node(rewriter *self, sa_bytes message)
{
    const uint32_t node = self->next_node++;
    sa_buffer inputs = {0}, after = {0};
    const bool inputs_are_rounded = put_inputs(self, node, message, &inputs);
    const size_t begun = sa_wire_begin(self->out, ONNX_GRAPH_NODE);
    move_to(self->out, &inputs);
    for (sa_wire wire = {.rest = message}; sa_wire_next(&wire);) {
        if (wire.tag == ONNX_NODE_OUTPUT)
            put_output(self, node, &wire, inputs_are_rounded, &after);
        else if (wire.tag == ONNX_NODE_ATTRIBUTE)
            put_attribute(self, wire.content);
        else if (wire.tag != ONNX_NODE_INPUT)
            sa_wire_put_field(self->out, &wire);
    }
    sa_wire_end(self->out, begun);
    move_to(self->out, &after);
}

// Packed float_data has the same bytes as raw_data.
static sa_bytes floats_of(sa_bytes tensor)
{
    const sa_bytes raw = sa_wire_find(tensor, ONNX_TENSOR_RAW_DATA);
    const sa_bytes data = raw.data ? raw : sa_wire_find(tensor, ONNX_TENSOR_FLOAT_DATA);
    const bool is_whole = sa_wire_find_number(tensor, ONNX_TENSOR_TYPE) == SA_TYPE_FLOAT &&
                          (int64_t)data.size == sa_onnx_tensor_bytes(tensor);
    return is_whole ? data : (sa_bytes){0};
}

static value_state *state_of(const rewriter *self, sa_bytes value_name)
{
    const uint32_t value = sa_graph_find(self->graph, value_name);
    return value == SA_NONE ? NULL : &self->values[value];
}

static void find_weights(rewriter *self)
{
    for (sa_wire wire = {.rest = self->graph->main}; sa_wire_next(&wire);) {
        const bool is_constant =
            wire.tag == ONNX_GRAPH_NODE &&
            sa_bytes_are(sa_wire_find(wire.content, ONNX_NODE_OP_TYPE), "Constant");
        const sa_bytes tensor = is_constant
                                    ? sa_wire_find(sa_wire_find(wire.content, ONNX_NODE_ATTRIBUTE),
                                                   ONNX_ATTRIBUTE_TENSOR)
                                    : wire.content;
        value_state *state;
        if (wire.tag == ONNX_GRAPH_OUTPUT &&
            (state = state_of(self, sa_wire_find(wire.content, ONNX_VALUE_NAME))))
            state->is_output = true;
        else if ((is_constant || wire.tag == ONNX_GRAPH_INITIALIZER) && floats_of(tensor).data &&
                 (state =
                      state_of(self, sa_wire_find(wire.content, is_constant ? ONNX_NODE_OUTPUT
                                                                            : ONNX_TENSOR_NAME))))
            state->weights = tensor;
    }
}

static void put_rounded_weights(rewriter *self, sa_bytes tensor, size_t point)
{
    const size_t whole = sa_wire_begin(self->out, ONNX_GRAPH_INITIALIZER);
    for (sa_wire wire = {.rest = tensor}; sa_wire_next(&wire);)
        if (wire.tag >> 3 == ONNX_TENSOR_DIMS_FIELD || wire.tag == ONNX_TENSOR_TYPE)
            sa_wire_put_field(self->out, &wire);
    sa_wire_put_text(self->out, ONNX_TENSOR_NAME, name_of(point).text);
    const sa_bytes floats = floats_of(tensor);
    const size_t data = sa_wire_begin(self->out, ONNX_TENSOR_RAW_DATA);
    uint8_t *rounded = sa_buffer_extend(self->out, floats.size);
    if (rounded)
        sa_rounding_note_overflow(self->rounding, &self->rounding->points[point],
                                  sa_round_floats(rounded, floats.data, floats.size / sizeof(float),
                                                  self->rounding->saturates));
    sa_wire_end(self->out, data);
    sa_wire_end(self->out, whole);
}

static bool is_replaced(const rewriter *self, const sa_wire *field)
{
    const sa_bytes weights = sa_graph_weights_name(field);
    const uint32_t value = weights.size ? sa_graph_find(self->graph, weights) : SA_NONE;
    return value != SA_NONE && self->values[value].weights.data && !self->values[value].is_output &&
           !self->graph->values[value].input &&
           self->values[value].rounded_reads == self->graph->values[value].consumers;
}

static void put_main_graph(rewriter *self)
{
    const size_t begun = sa_wire_begin(self->out, ONNX_MODEL_GRAPH);
    for (sa_wire wire = {.rest = self->graph->main}; sa_wire_next(&wire);)
        if (wire.tag == ONNX_GRAPH_NODE)
            put_node(self, wire.content);
    for (sa_wire wire = {.rest = self->graph->main}; sa_wire_next(&wire);)
        if (wire.tag != ONNX_GRAPH_NODE && !is_replaced(self, &wire))
            sa_wire_put_field(self->out, &wire);
    for (size_t i = 0; i < self->graph->value_count; i++)
        if (self->values[i].weights.data && self->values[i].shared_point)
            put_rounded_weights(self, self->values[i].weights, self->values[i].shared_point - 1);
    sa_wire_end(self->out, begun);
}

static aclError put_model(rewriter *self)
{
    if (!self->rounding->is_study)
        find_weights(self);
    for (sa_wire wire = {.rest = self->graph->model}; sa_wire_next(&wire);)
        if (wire.tag != ONNX_MODEL_GRAPH)
            sa_wire_put_field(self->out, &wire);
    const size_t opset = sa_wire_begin(self->out, ONNX_MODEL_OPSET);
    sa_wire_put_text(self->out, ONNX_OPSET_DOMAIN, SA_HOOK_DOMAIN);
    sa_wire_put_number(self->out, ONNX_OPSET_VERSION, 1);
    sa_wire_end(self->out, opset);
    put_main_graph(self);
    sa_rounding_update(self->rounding);
    if (self->out->size > SA_MAX_MODEL_BYTES)
        return SA_FAIL(ACL_ERROR_GE_LOAD_MODEL,
                       "with its rounded weights the model has %zu bytes; the limit is 2 GiB",
                       self->out->size);
    return self->out->failed ? SA_NO_MEMORY_FOR("a copy of the model") : ACL_SUCCESS;
}

aclError sa_rounding_rewrite(sa_rounding *rounding, const sa_graph *graph, sa_buffer *out)
{
    uint8_t *types = sa_calloc(graph->value_count, 1);
    rewriter self = {rounding, graph, types, sa_calloc(graph->value_count, sizeof *self.values),
                     out};
    aclError status = types && self.values ? sa_graph_infer_types(graph, types)
                                           : SA_NO_MEMORY_FOR("the model's types");
    if (status == ACL_SUCCESS)
        status = put_model(&self);
    sa_free(types);
    sa_free(self.values);
    return status;
}
