// Copies a model message by message, and holds it against the limits on the way.

#include "base/arith.h"
#include "model/onnx.h"
#include "model/onnx_parts.h"
#include "model/status.h"
#include "model/weights.h"

// The engine makes sparse weights dense, so their size is bounded by that of the model's own bytes.
enum { DENSE_ALLOWANCE = 64 << 20, DENSE_PER_BYTE = 100 };

typedef struct copier {
    const char *path;
    sa_buffer *out;
    size_t total; // The model's bytes, and the external ones so far.
    size_t nodes, uses;
    size_t dense, most_dense; // The bytes of the sparse tensors so far, made dense.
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
    if (parent == SA_PART_NODE || parent == SA_PART_IF_NODE)
        return tag == ONNX_NODE_INPUT || tag == ONNX_NODE_OUTPUT;
    if (parent == SA_PART_FUNCTION)
        return tag == ONNX_FUNCTION_INPUT;
    return (parent == SA_PART_GRAPH || parent == SA_PART_BRANCH) &&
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
    SA_TRY(sa_weights_read(tensor, self->path, self->out, &size));
    sa_wire_end(self->out, begun);
    self->total += size;
    return check_total(self);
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
    if (parent == SA_PART_NODE && sa_bytes_are(sa_wire_find(message, ONNX_NODE_OP_TYPE), "If"))
        parent = SA_PART_IF_NODE;
    sa_wire wire = {.rest = message};
    while (sa_wire_next(&wire)) {
        sa_part child = sa_part_of_field(parent, wire.tag);
        SA_TRY(count_field(self, parent, wire.tag, child));
        if (child == SA_PART_PLAIN || child == SA_PART_BULK) {
            sa_wire_put_field(self->out, &wire);
        } else if (child != SA_PART_DROPPED) {
            size_t begun = sa_wire_begin(self->out, wire.tag);
            SA_TRY(copy_message(self, wire.content, child, depth + 1));
            sa_wire_end(self->out, begun);
        }
    }
    return wire.damaged ? malformed() : ACL_SUCCESS;
}

// The operator sets follow the graph, so a file that is cut between fields lacks them.
static bool has_essentials(sa_bytes model)
{
    return sa_wire_count(model, ONNX_MODEL_GRAPH) == 1 &&
           sa_wire_find_number(model, ONNX_MODEL_IR_VERSION) > 0 &&
           sa_wire_find(model, ONNX_MODEL_OPSET).data;
}

static copier new_copier(sa_bytes model, const char *path, sa_buffer *out)
{
    size_t most_dense = sa_min(DENSE_ALLOWANCE + DENSE_PER_BYTE * model.size, SA_MAX_MODEL_BYTES);
    return (copier){path, out, .total = model.size, .most_dense = most_dense};
}

aclError sa_onnx_check(sa_bytes model, const char *path)
{
    sa_buffer nowhere = {.failed = true};
    copier self = new_copier(model, path, &nowhere);
    SA_TRY(check_total(&self));
    SA_TRY(has_essentials(model) ? copy_message(&self, model, SA_PART_MODEL, 0) : malformed());
    return sa_onnx_check_functions(model);
}

aclError sa_onnx_gather(sa_bytes model, const char *path, sa_buffer *out)
{
    copier self = new_copier(model, path, out);
    SA_TRY(copy_message(&self, model, SA_PART_MODEL, 0));
    SA_TRY(sa_onnx_check_functions(model)); // Again, since two may differ in their weights alone.
    return out->failed ? SA_NO_MEMORY_FOR("a copy of the model") : ACL_SUCCESS;
}
