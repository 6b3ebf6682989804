// What each field of an ONNX model is to those who walk it: the file's reader, and the copier.
#pragma once

#include <stdint.h>

enum { SA_MAX_MESSAGE_DEPTH = 100 }; // Protobuf's own limit.

typedef enum sa_part {
    // These three are not entered.
    SA_PART_PLAIN,
    SA_PART_BULK,    // Tensors' data and doc strings, which no limit and no plan depends on.
    SA_PART_DROPPED, // What conversion leaves out.

    SA_PART_MODEL,
    SA_PART_FUNCTION,
    SA_PART_GRAPH,
    SA_PART_NODE,
    SA_PART_ATTRIBUTE,
    SA_PART_SPARSE,
    SA_PART_TENSOR,

    // The way to the shapes of an If's outputs. Other subgraphs keep theirs, which Scan needs.
    SA_PART_IF_NODE,
    SA_PART_IF_ATTRIBUTE,
    SA_PART_BRANCH,
    SA_PART_BRANCH_OUTPUT,
    SA_PART_BRANCH_TYPE,
    SA_PART_BRANCH_TENSOR_TYPE,
} sa_part;

// It never gives SA_PART_IF_NODE, since only a node's contents tell that it is one.
sa_part sa_part_of_field(sa_part parent, uint32_t tag);
