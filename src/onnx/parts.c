#include "onnx/parts.h"

#include "onnx/onnx.h"

enum { MOST_FIELDS = 6 };

// By parent. Any other field is plain.
static const struct {
    uint32_t tag;
    sa_part child;
} fields[][MOST_FIELDS] = {
    [SA_PART_MODEL] = {{ONNX_MODEL_GRAPH, SA_PART_GRAPH},
                       {ONNX_MODEL_FUNCTION, SA_PART_FUNCTION},
                       {ONNX_MODEL_TRAINING, SA_PART_DROPPED},
                       {ONNX_MODEL_PRODUCER_NAME, SA_PART_DROPPED},
                       {ONNX_MODEL_PRODUCER_VERSION, SA_PART_DROPPED}},
    [SA_PART_FUNCTION] = {{ONNX_FUNCTION_NODE, SA_PART_NODE},
                          {ONNX_FUNCTION_ATTRIBUTE, SA_PART_ATTRIBUTE},
                          {ONNX_FUNCTION_VALUE_INFO, SA_PART_DROPPED}},
    [SA_PART_GRAPH] = {{ONNX_GRAPH_NODE, SA_PART_NODE},
                       {ONNX_GRAPH_INITIALIZER, SA_PART_TENSOR},
                       {ONNX_GRAPH_SPARSE_INITIALIZER, SA_PART_SPARSE},
                       {ONNX_GRAPH_VALUE_INFO, SA_PART_DROPPED}},
    [SA_PART_NODE] = {{ONNX_NODE_ATTRIBUTE, SA_PART_ATTRIBUTE}},
    [SA_PART_ATTRIBUTE] = {{ONNX_ATTRIBUTE_TENSOR, SA_PART_TENSOR},
                           {ONNX_ATTRIBUTE_TENSORS, SA_PART_TENSOR},
                           {ONNX_ATTRIBUTE_SPARSE, SA_PART_SPARSE},
                           {ONNX_ATTRIBUTE_SPARSES, SA_PART_SPARSE},
                           {ONNX_ATTRIBUTE_GRAPH, SA_PART_SUBGRAPH},
                           {ONNX_ATTRIBUTE_GRAPHS, SA_PART_SUBGRAPH}},
    [SA_PART_SPARSE] = {{ONNX_SPARSE_VALUES, SA_PART_TENSOR},
                        {ONNX_SPARSE_INDICES, SA_PART_TENSOR}},
    [SA_PART_SUBGRAPH] = {{ONNX_GRAPH_INPUT, SA_PART_VALUE}, {ONNX_GRAPH_OUTPUT, SA_PART_VALUE}},
    [SA_PART_VALUE] = {{ONNX_VALUE_TYPE, SA_PART_TYPE}},
    [SA_PART_TYPE] = {{ONNX_TYPE_TENSOR, SA_PART_TENSOR_TYPE},
                      {ONNX_TYPE_SEQUENCE, SA_PART_CONTAINER_TYPE},
                      {ONNX_TYPE_OPTIONAL, SA_PART_CONTAINER_TYPE}},
    [SA_PART_CONTAINER_TYPE] = {{ONNX_CONTAINER_ELEMENT, SA_PART_TYPE}},
    [SA_PART_TENSOR_TYPE] = {{ONNX_TENSOR_TYPE_SHAPE, SA_PART_SHAPE}},
    [SA_PART_SHAPE] = {{0}},
};

sa_part sa_part_of_field(sa_part parent, uint32_t tag)
{
    for (size_t i = 0; i < MOST_FIELDS && fields[parent][i].tag; i++)
        if (fields[parent][i].tag == tag)
            return fields[parent][i].child;
    return parent == SA_PART_SUBGRAPH ? sa_part_of_field(SA_PART_GRAPH, tag) : SA_PART_PLAIN;
}
