#include "compiler/ascend_ops.h"

#include "base/error.h"

enum { MAX_LISTED = 24 };

static bool is_ascend_only(const sa_node *node)
{
    static const char *const prefixes[] = {"Ascend", "NPU", "Yolo"};
    static const char *const names[] = {
        "AdaptiveAvgPool2d",  "AdaptiveMaxPool2d",
        "BatchMultiClassNMS", "BatchMultiClassNonMaxSuppression",
        "BoundingBoxDecode",  "DeformableConv2D",
        "PriorBox",           "RoiExtractor",
        "SSDDetectionOutput",
    };
    bool found = sa_bytes_are(node->domain, "npu");
    for (size_t i = 0; i < SA_COUNT(prefixes); i++)
        found |= sa_bytes_start_with(node->op_type, prefixes[i]);
    for (size_t i = 0; i < SA_COUNT(names); i++)
        found |= sa_bytes_are(node->op_type, names[i]);
    return found;
}

bool sa_report_ascend_ops(const sa_graph *graph, const bool *needed)
{
    sa_bytes listed[MAX_LISTED];
    size_t count = 0;
    sa_buffer text = {0};
    for (size_t i = 0; i < graph->node_count && count < MAX_LISTED; i++) {
        const sa_node *node = &graph->nodes[i];
        bool add = needed[graph->value_count + i] && is_ascend_only(node);
        for (size_t j = 0; j < count && add; j++)
            add = !sa_bytes_equal(listed[j], node->op_type);
        if (add) {
            sa_buffer_printf(&text, "%s%.*s", count ? ", " : "", SA_BYTES_TEXT(node->op_type));
            listed[count++] = node->op_type;
        }
    }
    if (count > 0)
        sa_error_report("the model uses operators that only Ascend chips have (%s); export it "
                        "with standard ONNX operators, or cut it before them with --out_nodes",
                        sa_buffer_text(&text));
    sa_buffer_free(&text);
    return count > 0;
}
