// ONNX Runtime expands a model's own functions on trust: a recursive one overflows its stack,
// thirty that each call the next twice never finish, and one that does not fit its call can crash
// it. So the expansion is checked and measured first.

#include "onnx/functions.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/resource.h"
#include "onnx/onnx.h"
#include "onnx/status.h"

enum { MAX_NESTING = 100, KEY_PARTS = 3 };

typedef struct expansion {
    size_t nodes, nesting; // Calls and subgraphs nest alike.
} expansion;

typedef struct sa_onnx_function {
    sa_bytes key[KEY_PARTS]; // Domain, name and overload.
    sa_bytes body;
    size_t inputs, outputs; // Counted on entry.
    enum { UNSEEN, ENTERED, MEASURED } state;
    expansion size;
} function;

static function keyed(sa_bytes message, uint32_t domain_tag, uint32_t name_tag,
                      uint32_t overload_tag)
{
    sa_bytes domain = sa_wire_find(message, domain_tag);
    return (function){.key = {sa_onnx_domain_is_standard(domain) ? (sa_bytes){0} : domain,
                              sa_wire_find(message, name_tag), sa_wire_find(message, overload_tag)},
                      .body = message};
}

static int compare_names(const void *first, const void *second)
{
    const sa_bytes *a = first, *b = second;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return a->size ? memcmp(a->data, b->data, a->size) : 0;
}

static int compare_keys(const void *first, const void *second)
{
    const sa_bytes *a = ((const function *)first)->key, *b = ((const function *)second)->key;
    for (size_t i = 0; i < KEY_PARTS; i++) {
        int order = compare_names(&a[i], &b[i]);
        if (order != 0)
            return order;
    }
    return 0;
}

size_t sa_onnx_function_called(const sa_onnx_functions *functions, sa_bytes node)
{
    if (functions->count == 0)
        return 0;
    function call = keyed(node, ONNX_NODE_DOMAIN, ONNX_NODE_OP_TYPE, ONNX_NODE_OVERLOAD);
    const function *called =
        bsearch(&call, functions->items, functions->count, sizeof call, compare_keys);
    return called ? (size_t)(called - functions->items) : functions->count;
}

sa_bytes sa_onnx_function_body(const sa_onnx_functions *functions, size_t index)
{
    return functions->items[index].body;
}

// Adds a part that lies one level further in.
static aclError include(expansion *whole, expansion part)
{
    whole->nodes += part.nodes;
    whole->nesting = sa_max(whole->nesting, part.nesting + 1);
    if (whole->nodes > SA_MAX_NODES)
        return SA_DAMAGED("with its functions expanded, the graph is too large: the limit is %d "
                          "nodes",
                          SA_MAX_NODES);
    return ACL_SUCCESS;
}

static aclError check_nesting(size_t nesting)
{
    if (nesting > MAX_NESTING)
        return SA_DAMAGED("the model's function calls and subgraphs are nested more than %d deep",
                          MAX_NESTING);
    return ACL_SUCCESS;
}

static aclError check_unwritten(const function *self, const sa_bytes *sorted_inputs)
{
    for (sa_wire node = {.rest = self->body}; sa_wire_next(&node);) {
        sa_wire field = {.rest = node.content};
        while (node.tag == ONNX_FUNCTION_NODE && sa_wire_next(&field))
            if (field.tag == ONNX_NODE_OUTPUT && field.content.size > 0 &&
                bsearch(&field.content, sorted_inputs, self->inputs, sizeof(sa_bytes),
                        compare_names))
                return SA_DAMAGED("the model's function \"%.*s\" has a node that writes its input "
                                  "\"%.*s\", which ONNX does not allow",
                                  SA_BYTES_TEXT(self->key[1]), SA_BYTES_TEXT(field.content));
    }
    return ACL_SUCCESS;
}

static aclError check_inputs(const function *self)
{
    if (self->inputs == 0)
        return ACL_SUCCESS;
    sa_bytes *names = sa_calloc(self->inputs, sizeof *names), *next = names;
    if (!names)
        return SA_NO_MEMORY_FOR("the model's functions");
    for (sa_wire wire = {.rest = self->body}; sa_wire_next(&wire);)
        if (wire.tag == ONNX_FUNCTION_INPUT)
            *next++ = wire.content;
    qsort(names, self->inputs, sizeof *names, compare_names);
    aclError status = check_unwritten(self, names);
    sa_free(names);
    return status;
}

static aclError check_call(sa_bytes node, const function *called)
{
    size_t inputs = sa_wire_count(node, ONNX_NODE_INPUT);
    size_t outputs = sa_wire_count(node, ONNX_NODE_OUTPUT);
    if (inputs > called->inputs || outputs > called->outputs)
        return SA_DAMAGED("a call of the function \"%.*s\" has %zu inputs and %zu outputs; it may "
                          "have at most %zu and %zu",
                          SA_BYTES_TEXT(called->key[1]), inputs, outputs, called->inputs,
                          called->outputs);
    return ACL_SUCCESS;
}

static aclError measure_nodes(const sa_onnx_functions *table, sa_bytes message, uint32_t node_tag,
                              size_t depth, expansion *out_size);

static aclError measure_subgraphs(const sa_onnx_functions *table, sa_bytes owner,
                                  uint32_t attribute_tag, size_t depth, expansion *whole)
{
    for (sa_wire attribute = {.rest = owner}; sa_wire_next(&attribute);) {
        sa_wire field = {.rest = attribute.content};
        while (attribute.tag == attribute_tag && sa_wire_next(&field)) {
            if (field.tag != ONNX_ATTRIBUTE_GRAPH && field.tag != ONNX_ATTRIBUTE_GRAPHS)
                continue;
            expansion part;
            SA_TRY(measure_nodes(table, field.content, ONNX_GRAPH_NODE, depth + 1, &part));
            SA_TRY(include(whole, part));
        }
    }
    return ACL_SUCCESS;
}

static aclError measure_function(const sa_onnx_functions *table, function *self, size_t depth)
{
    if (self->state == ENTERED)
        return SA_DAMAGED("the model's function \"%.*s\" calls itself, which ONNX does not allow",
                          SA_BYTES_TEXT(self->key[1]));
    if (self->state == UNSEEN) {
        self->state = ENTERED;
        self->inputs = sa_wire_count(self->body, ONNX_FUNCTION_INPUT);
        self->outputs = sa_wire_count(self->body, ONNX_FUNCTION_OUTPUT);
        SA_TRY(check_inputs(self));
        SA_TRY(measure_nodes(table, self->body, ONNX_FUNCTION_NODE, depth, &self->size));
        SA_TRY(measure_subgraphs(table, self->body, ONNX_FUNCTION_ATTRIBUTE, depth, &self->size));
        self->state = MEASURED;
    }
    return check_nesting(depth + self->size.nesting);
}

static aclError measure_nodes(const sa_onnx_functions *table, sa_bytes message, uint32_t node_tag,
                              size_t depth, expansion *out_size)
{
    SA_TRY(check_nesting(depth));
    *out_size = (expansion){.nodes = sa_wire_count(message, node_tag)};
    for (sa_wire node = {.rest = message}; sa_wire_next(&node);) {
        if (node.tag != node_tag)
            continue;
        SA_TRY(measure_subgraphs(table, node.content, ONNX_NODE_ATTRIBUTE, depth, out_size));
        size_t index = sa_onnx_function_called(table, node.content);
        if (index < table->count) {
            function *called = &table->items[index];
            SA_TRY(measure_function(table, called, depth + 1));
            SA_TRY(check_call(node.content, called));
            SA_TRY(include(out_size, called->size));
        }
    }
    return ACL_SUCCESS;
}

// Either of two definitions could be the one that the engine takes.
static aclError check_unique(const sa_onnx_functions *table)
{
    for (const function *item = table->items + 1; item < table->items + table->count; item++)
        if (compare_keys(item - 1, item) == 0 && !sa_bytes_equal(item[-1].body, item->body))
            return SA_DAMAGED("the model has two different functions \"%.*s\" in the domain "
                              "\"%.*s\"; each must have a name or an overload of its own",
                              SA_BYTES_TEXT(item->key[1]), SA_BYTES_TEXT(item->key[0]));
    return ACL_SUCCESS;
}

aclError sa_onnx_functions_list(sa_bytes model, sa_onnx_functions *out_functions)
{
    sa_onnx_functions *table = out_functions;
    *table = (sa_onnx_functions){0};
    size_t count = sa_wire_count(model, ONNX_MODEL_FUNCTION);
    if (count == 0)
        return ACL_SUCCESS;
    if (count > SA_MAX_NODES)
        return SA_DAMAGED("the model has %zu functions; the limit is %d", count, SA_MAX_NODES);
    if (!(table->items = sa_calloc(count, sizeof(function))))
        return SA_NO_MEMORY_FOR("the model's functions");
    for (sa_wire wire = {.rest = model}; sa_wire_next(&wire);)
        if (wire.tag == ONNX_MODEL_FUNCTION)
            table->items[table->count++] = keyed(wire.content, ONNX_FUNCTION_DOMAIN,
                                                 ONNX_FUNCTION_NAME, ONNX_FUNCTION_OVERLOAD);
    qsort(table->items, count, sizeof(function), compare_keys);
    return ACL_SUCCESS;
}

aclError sa_onnx_check_functions(sa_bytes model)
{
    sa_onnx_functions table;
    SA_TRY(sa_onnx_functions_list(model, &table));
    if (table.count == 0)
        return ACL_SUCCESS;
    aclError status = check_unique(&table);
    if (status == ACL_SUCCESS)
        status = measure_nodes(&table, sa_wire_find(model, ONNX_MODEL_GRAPH), ONNX_GRAPH_NODE, 0,
                               &(expansion){0});
    sa_free(table.items);
    return status;
}
