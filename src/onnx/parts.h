// What each field of an ONNX model is, for code that copies one.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SA_MAX_MESSAGE_DEPTH = 100 }; // Protobuf's own limit.

typedef enum sa_part {
    // These two are not entered.
    SA_PART_PLAIN,
    SA_PART_DROPPED, // What conversion leaves out.

    SA_PART_MODEL,
    SA_PART_FUNCTION,
    SA_PART_GRAPH,
    SA_PART_NODE,
    SA_PART_ATTRIBUTE,
    SA_PART_SPARSE,
    SA_PART_TENSOR,

    // The way to the shapes that a subgraph states for its inputs and outputs.
    SA_PART_SUBGRAPH,
    SA_PART_VALUE,
    SA_PART_TYPE,
    SA_PART_CONTAINER_TYPE,
    SA_PART_TENSOR_TYPE,
    SA_PART_SHAPE,
} sa_part;

sa_part sa_part_of_field(sa_part parent, uint32_t tag);

static inline bool sa_part_leads_to_nodes(sa_part part)
{
    return (part >= SA_PART_MODEL && part <= SA_PART_ATTRIBUTE) || part == SA_PART_SUBGRAPH;
}
