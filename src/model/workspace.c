#include "model/workspace.h"

#include "base/resource.h"
#include "onnx/status.h"

enum { ALIGNMENT = 64, PAGED_FROM = 2 << 20 }; // From this size on, huge pages are faster.

static size_t tensor_count(const sa_signature *signature)
{
    return signature->input_count + signature->output_count;
}

sa_workspace *sa_workspace_new(const sa_signature *signature)
{
    size_t count = tensor_count(signature);
    sa_workspace *self =
        sa_calloc(1, sizeof *self + count * (sizeof *self->tensors + sizeof *self->scratch));
    if (!self)
        return SA_FAIL(NULL, "there is no memory for a run of the model");
    self->scratch = (sa_scratch *)(self->tensors + count);
    sa_engine_tensor *tensor = self->tensors;
    for (size_t i = 0; i < signature->input_count; i++, tensor++) {
        tensor->name = signature->inputs[i].engine_name;
        tensor->type = signature->inputs[i].type;
        tensor->rank = signature->inputs[i].shape.rank;
    }
    for (size_t i = 0; i < signature->output_count; i++, tensor++) {
        tensor->name = signature->outputs[i].engine_name;
        tensor->type = signature->outputs[i].type;
        tensor->unsized = signature->outputs[i].unsized;
    }
    return self;
}

static void free_scratch(sa_scratch *scratch)
{
    if (scratch->capacity >= PAGED_FROM)
        sa_pages_unmap(scratch->data, scratch->capacity);
    else
        sa_free(scratch->data);
    *scratch = (sa_scratch){0};
}

void sa_workspaces_free(sa_workspace *workspace, const sa_signature *signature)
{
    for (sa_workspace *next; workspace; workspace = next) {
        next = workspace->next;
        for (size_t i = 0; i < tensor_count(signature); i++)
            free_scratch(&workspace->scratch[i]);
        sa_free(workspace);
    }
}

aclError sa_workspace_stage(sa_workspace *workspace, size_t index)
{
    sa_scratch *scratch = &workspace->scratch[index];
    sa_engine_tensor *tensor = &workspace->tensors[index];
    if (!scratch->data || tensor->size > scratch->capacity) {
        free_scratch(scratch);
        scratch->data = tensor->size >= PAGED_FROM ? sa_pages_map(tensor->size)
                                                   : sa_aligned_alloc(ALIGNMENT, tensor->size);
        if (!scratch->data)
            return SA_FAIL(SA_NO_MEMORY, "there is no memory for the %zu bytes of \"%s\"",
                           tensor->size, tensor->name);
        scratch->capacity = tensor->size;
    }
    tensor->data = scratch->data;
    return ACL_SUCCESS;
}
