// The nodes that keep their types. A list is text in which each line is a node's name, or
// "OpType::" and an operator. Reading appends to it.
#pragma once

#include "onnx/graph.h"

typedef aclError sa_keep_list_parser(sa_bytes file, sa_buffer *list);
// The file of --keep_dtype, and the black list in the JSON of --modify_mixlist.
SA_TOOL_API sa_keep_list_parser sa_keep_list_parse, sa_mixlist_parse;
SA_TOOL_API aclError sa_keep_list_read(const char *flag, const char *path,
                                       sa_keep_list_parser *parse, sa_buffer *list);

bool sa_keep_list_holds(const char *list, const sa_node *node);
void sa_keep_list_warn_of_unknown_nodes(const sa_buffer *list, const sa_node *nodes, size_t count);
// Whether a line of a file can name such a node.
bool sa_keep_list_can_name(sa_bytes name);
