// Gives the engine a place for each output, and brings its results to the program.

#include <string.h>

#include "base/arith.h"
#include "base/log.h"
#include "base/text.h"
#include "model/run.h"
#include "runtime/allocation.h"
#include "runtime/data_buffer.h"

// One output's entries in the run's arrays.
typedef struct output {
    const sa_io_desc *io;
    size_t slot_index, tensor_index;
    sa_run_slot *slot;
    sa_span *span;
    sa_engine_tensor *tensor;
} output;

static output output_at(sa_run *run, size_t index)
{
    size_t slot = run->signature->input_desc_count + index;
    size_t tensor = run->signature->input_count + index;
    return (output){
        &run->signature->output_descs[index], slot, tensor, &run->slots[slot], &run->spans[slot],
        &run->workspace->tensors[tensor]};
}

// The engine reads its own outputs too, where one node's result is the next one's input.
static bool overlaps_another(const sa_run *run, const sa_span *span)
{
    for (size_t i = 0; i < run->span_count; i++)
        if (span != &run->spans[i] && sa_spans_overlap(span, &run->spans[i]))
            return true;
    return false;
}

static aclError prepare_output(sa_run *run, size_t index)
{
    output self = output_at(run, index);
    const sa_shape *shape = &run->signature->outputs[index].shapes[run->gear];
    self.tensor->rank = shape->rank;
    memcpy(self.tensor->dims, shape->dims, shape->rank * sizeof *shape->dims);
    sa_tensor_bytes(self.tensor->type, shape->dims, shape->rank, &self.tensor->size);
    SA_TRY(sa_run_claim(run, self.slot_index, self.io, self.tensor->size));
    self.tensor->data = self.span->data;
    if (!sa_run_aligned(self.span, self.tensor->type) || overlaps_another(run, self.span))
        return sa_workspace_stage(run->workspace, self.tensor_index);
    return ACL_SUCCESS;
}

aclError sa_run_prepare_outputs(sa_run *run)
{
    for (size_t i = 0; i < run->signature->output_count; i++)
        if (!run->signature->outputs[i].unsized)
            SA_TRY(prepare_output(run, i));
    return ACL_SUCCESS;
}

// The program's own stores are not tracked, but a block starts as zeros, so other bytes reveal
// them.
static bool block_holds_nothing_else(const output *self)
{
    const sa_block *block = self->span->block;
    if (!sa_span_on_device(self->span) || block->kind >= SA_BLOCK_LENT || block->shared ||
        self->tensor->size > sa_span_room(self->span))
        return false;
    for (size_t at = sa_max(self->slot->stated, block->output_bytes); at < self->tensor->size; at++)
        if (block->storage[at])
            return false;
    return true;
}

static bool block_is_in_another_buffer(const sa_run *run, const sa_span *span)
{
    for (size_t i = 0; i < run->span_count; i++)
        if (span != &run->spans[i] && span->block == run->spans[i].block)
            return true;
    return false;
}

// Real programs state a smaller size than they allocated, and the chip does not check it.
static aclError outgrow(sa_run *run, const output *self)
{
    size_t size = self->tensor->size;
    sa_dims_text dims = sa_format_dims(self->tensor->dims, self->tensor->rank);
    sa_check_finding(SA_OVERRUN,
                     "a chip writes past the stated size, over whatever lies there; make the "
                     "buffer as large as the largest result",
                     "the buffer of %s states %zu bytes, and the result %s has %zu",
                     self->io->label, self->slot->stated, dims.text, size);
    if (!block_holds_nothing_else(self) || block_is_in_another_buffer(run, self->span))
        return SA_BAD_RUN("the buffer of %s has %zu bytes; this run needs %zu, for the shape %s",
                          self->io->label, self->slot->stated, size, dims.text);
    if (!sa_check_on() && !atomic_exchange(&run->model->warned_of_small_size, true))
        sa_warn("the buffer of %s states %zu bytes, but the result %s has %zu; it is written all "
                "the same, since its device block has room and holds nothing else",
                self->io->label, self->slot->stated, dims.text, size);
    return sa_span_resize(self->span, size, ACL_ERROR_GE_PARAM_INVALID);
}

static aclError allocate(const output *self)
{
    // Even an empty result gets a block, so that the caller always has one to free.
    aclError status = sa_allocate_on_device(SA_BLOCK_DEVICE, sa_max(self->tensor->size, 1),
                                            SA_BLOCK_TAIL, &self->slot->allocated);
    if (status != ACL_SUCCESS)
        return status == ACL_ERROR_RT_MEMORY_ALLOCATION ? SA_NO_MEMORY : status;
    self->span->address = self->slot->allocated;
    self->span->size = self->tensor->size;
    return sa_span_open(self->span, ACL_ERROR_GE_PARAM_INVALID);
}

// Does all that can fail, so that no empty buffer is filled unless the whole run succeeds.
static aclError make_room(sa_run *run)
{
    for (size_t i = 0; i < run->signature->output_count; i++) {
        output self = output_at(run, i);
        if (!self.tensor->unsized)
            continue;
        if (!self.span->address && self.slot->stated == 0)
            SA_TRY(allocate(&self));
        else if (self.tensor->size > self.slot->stated)
            SA_TRY(outgrow(run, &self));
        else
            SA_TRY(sa_run_claim(run, self.slot_index, self.io, self.tensor->size));
    }
    for (size_t i = 0; i < run->signature->output_count; i++) {
        const sa_engine_tensor *tensor = output_at(run, i).tensor;
        SA_TRY(sa_dataset_describe(run->outputs, i, tensor->type, tensor->dims, tensor->rank));
    }
    return ACL_SUCCESS;
}

aclError sa_run_deliver_outputs(sa_run *run)
{
    aclError status = run->signature->describes_outputs ? make_room(run) : ACL_SUCCESS;
    for (size_t i = 0; i < run->signature->output_count; i++) {
        output self = output_at(run, i);
        void *allocated = self.slot->allocated;
        if (status == ACL_SUCCESS && self.tensor->size > 0 && self.tensor->data != self.span->data)
            memcpy(self.span->data, self.tensor->data, self.tensor->size);
        sa_block *block = self.span->block;
        if (status == ACL_SUCCESS && block && block->output_bytes < self.tensor->size)
            block->output_bytes = self.tensor->size;
        if (allocated &&
            (status != ACL_SUCCESS ||
             !sa_data_buffer_set(self.slot->buffer, NULL, allocated, self.tensor->size)))
            sa_memory_free(SA_BLOCK_DEVICE, allocated, self.io->label);
        sa_engine_release(self.tensor);
    }
    return status;
}
