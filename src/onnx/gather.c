// Copies a model message by message, and holds it against the limits on the way.

#include "base/arith.h"
#include "base/file_kind.h"
#include "onnx/functions.h"
#include "onnx/onnx.h"
#include "onnx/parts.h"
#include "onnx/status.h"
#include "onnx/weights.h"

// The engine makes sparse weights dense, so their size is bounded by that of the model's own bytes.
enum { DENSE_ALLOWANCE = 64 << 20, DENSE_PER_BYTE = 100 };

typedef struct copier {
    sa_gathering how;
    sa_buffer *out;
    size_t total; // The model's bytes, and the external ones so far.
    size_t nodes, uses;
    size_t dense, most_dense; // The bytes of the sparse tensors so far, made dense.
    bool in_branch;           // The innermost subgraph is an If's.
} copier;

static aclError malformed(void)
{
    return SA_DAMAGED("the model is truncated or damaged, or is neither ONNX nor a .om file");
}

static aclError check_total(const copier *self)
{
    if (self->total > SA_MAX_MODEL_BYTES)
        return SA_DAMAGED("the model has at least %zu bytes, weights included; the limit is 2 GiB",
                          self->total);
    return ACL_SUCCESS;
}

static bool names_a_tensor(sa_part parent, uint32_t tag)
{
    if (parent == SA_PART_NODE)
        return tag == ONNX_NODE_INPUT || tag == ONNX_NODE_OUTPUT;
    if (parent == SA_PART_FUNCTION)
        return tag == ONNX_FUNCTION_INPUT;
    return (parent == SA_PART_GRAPH || parent == SA_PART_SUBGRAPH) &&
           (tag == ONNX_GRAPH_INPUT || tag == ONNX_GRAPH_OUTPUT || tag == ONNX_GRAPH_INITIALIZER ||
            tag == ONNX_GRAPH_SPARSE_INITIALIZER);
}

static aclError count_field(copier *self, sa_part parent, uint32_t tag, sa_part child)
{
    self->nodes += child == SA_PART_NODE;
    self->uses += names_a_tensor(parent, tag);
    if (self->nodes > SA_MAX_NODES || self->uses > SA_MAX_TENSOR_USES)
        return SA_DAMAGED("the graph is too large: the limits are %d nodes and %d uses of tensors",
                          SA_MAX_NODES, SA_MAX_TENSOR_USES);
    return ACL_SUCCESS;
}

static aclError count_sparse(copier *self, sa_bytes sparse)
{
    enum { ONNX_COMPLEX128 = 15 }; // The widest type, which stands in for strings.
    sa_bytes values = sa_wire_find(sparse, ONNX_SPARSE_VALUES);
    sa_onnx_dims dims = sa_onnx_read_dims(sparse, ONNX_SPARSE_DIMS_FIELD);
    int64_t bytes = sa_onnx_dense_bytes(sa_wire_find_number(values, ONNX_TENSOR_TYPE), &dims);
    self->dense += (size_t)(bytes < 0 ? sa_onnx_dense_bytes(ONNX_COMPLEX128, &dims) : bytes);
    if (self->dense > self->most_dense)
        return SA_DAMAGED("the model's sparse weights, up to \"%.*s\", take %zu bytes when dense; "
                          "the limit for a model of this size is %zu. Save them dense",
                          SA_BYTES_TEXT(sa_wire_find(values, ONNX_TENSOR_NAME)), self->dense,
                          self->most_dense);
    return ACL_SUCCESS;
}

static aclError copy_tensor(copier *self, sa_bytes tensor)
{
    bool external = (uint32_t)sa_wire_find_number(tensor, ONNX_TENSOR_LOCATION) != 0;
    sa_wire wire = {.rest = tensor};
    while (sa_wire_next(&wire))
        if (wire.tag != ONNX_TENSOR_LOCATION && wire.tag != ONNX_TENSOR_EXTERNAL_DATA)
            sa_wire_put_field(self->out, &wire);
    if (wire.damaged)
        return malformed();
    if (!external)
        return ACL_SUCCESS;
    size_t size, begun = sa_wire_begin(self->out, ONNX_TENSOR_RAW_DATA);
    SA_TRY(sa_weights_read(tensor, self->how.path, self->out, self->how.files, &size));
    sa_wire_end(self->out, begun);
    self->total += size;
    return check_total(self);
}

// A branch states no shape. A body keeps the rank, which Scan needs, with every dim open.
static void copy_shape(copier *self, const sa_wire *shape)
{
    if (self->in_branch)
        return;
    if (!self->how.opens_bodies) {
        sa_wire_put_field(self->out, shape);
        return;
    }
    size_t begun = sa_wire_begin(self->out, shape->tag);
    for (size_t rank = sa_wire_count(shape->content, ONNX_SHAPE_DIM); rank > 0; rank--)
        sa_wire_put_text(self->out, ONNX_SHAPE_DIM, "");
    sa_wire_end(self->out, begun);
}

static aclError copy_message(copier *self, sa_bytes message, sa_part parent, unsigned depth)
{
    if (depth > SA_MAX_MESSAGE_DEPTH)
        return SA_DAMAGED("the model's messages are nested more than %d deep",
                          SA_MAX_MESSAGE_DEPTH);
    if (parent == SA_PART_TENSOR)
        return copy_tensor(self, message);
    if (parent == SA_PART_SPARSE)
        SA_TRY(count_sparse(self, message));
    bool was_in_branch = self->in_branch;
    if (parent == SA_PART_NODE)
        self->in_branch = sa_bytes_are(sa_wire_find(message, ONNX_NODE_OP_TYPE), "If");
    sa_wire wire = {.rest = message};
    while (sa_wire_next(&wire)) {
        sa_part child = sa_part_of_field(parent, wire.tag);
        SA_TRY(count_field(self, parent, wire.tag, child));
        if (child == SA_PART_PLAIN) {
            sa_wire_put_field(self->out, &wire);
        } else if (child == SA_PART_SHAPE) {
            copy_shape(self, &wire);
        } else if (child != SA_PART_DROPPED) {
            size_t begun = sa_wire_begin(self->out, wire.tag);
            SA_TRY(copy_message(self, wire.content, child, depth + 1));
            sa_wire_end(self->out, begun);
        }
    }
    self->in_branch = was_in_branch;
    return wire.damaged ? malformed() : ACL_SUCCESS;
}

// The operator sets follow the graph, so a file that is cut between fields lacks them.
static bool has_essentials(sa_bytes model)
{
    return sa_wire_count(model, ONNX_MODEL_GRAPH) == 1 &&
           sa_wire_find_number(model, ONNX_MODEL_IR_VERSION) > 0 &&
           sa_wire_find(model, ONNX_MODEL_OPSET).data;
}

static aclError refuse_other_file(sa_bytes file)
{
    const char *kind = sa_file_kind(file.data, file.size);
    if (!kind && !sa_file_is_text(file.data, file.size))
        return malformed();
    return SA_DAMAGED("the model is neither ONNX nor a .om file, but %s",
                      kind ? kind : "text; save it with onnx.save, in the binary form");
}

static copier new_copier(sa_bytes model, sa_gathering how, sa_buffer *out)
{
    size_t most_dense = sa_min(DENSE_ALLOWANCE + DENSE_PER_BYTE * model.size, SA_MAX_MODEL_BYTES);
    return (copier){how, out, .total = model.size, .most_dense = most_dense};
}

aclError sa_onnx_check(sa_bytes model, const char *path)
{
    sa_buffer nowhere = {.failed = true};
    copier self = new_copier(model, (sa_gathering){path, false, &nowhere}, &nowhere);
    SA_TRY(check_total(&self));
    SA_TRY(has_essentials(model) ? copy_message(&self, model, SA_PART_MODEL, 0)
                                 : refuse_other_file(model));
    return sa_onnx_check_functions(model);
}

aclError sa_onnx_gather(sa_bytes model, const sa_gathering *how, sa_buffer *out)
{
    copier self = new_copier(model, *how, out);
    SA_TRY(copy_message(&self, model, SA_PART_MODEL, 0));
    SA_TRY(sa_onnx_check_functions(model)); // Again, since two may differ in their weights alone.
    return out->failed || how->files->failed ? SA_NO_MEMORY_FOR("a copy of the model")
                                             : ACL_SUCCESS;
}
