#include "runtime/queue/command.h"

#include "base/arith.h"
#include "base/fpenv.h"

static void finalize_command(void *object)
{
    sa_command *command = object;
    if (command->type->finalize)
        command->type->finalize(command);
    for (size_t i = 0; i < command->span_count; i++)
        sa_span_close(&command->spans[i]);
}

void *sa_command_new(const sa_command_type *type, size_t size, size_t span_count)
{
    static const sa_object_type object_type = {.name = "command", .finalize = finalize_command};
    size_t spans_at, span_bytes, total;
    if (!sa_size_round_up(size, _Alignof(sa_span), &spans_at) ||
        !sa_size_mul(span_count, sizeof(sa_span), &span_bytes) ||
        !sa_size_add(spans_at, span_bytes, &total))
        total = SIZE_MAX;
    sa_command *command = sa_object_new(&object_type, total);
    if (!command)
        return NULL;
    command->type = type;
    command->call = sa_check_current_call();
    command->spans = (sa_span *)((uint8_t *)command + spans_at);
    command->span_count = span_count;
    return command;
}

sa_access_set *sa_command_describe(const sa_command *command)
{
    sa_access_set *accesses = sa_check_on() ? sa_accesses_new(command->call) : NULL;
    if (!accesses)
        return NULL;
    for (size_t i = 0; i < command->span_count; i++) {
        const sa_span *span = &command->spans[i];
        sa_accesses_add_block(accesses, span->block ? span->block->shadow : NULL);
        if (!command->type->describe && !command->accesses_depend_on_data)
            sa_accesses_add_range(accesses, span->name,
                                  span->access & SA_WRITE ? SA_USE_WRITE : SA_USE_READ,
                                  span->address, span->size);
    }
    if (command->type->describe)
        command->type->describe(command, accesses);
    return accesses;
}

aclError sa_command_execute(const sa_command *command, sa_access_set *accesses)
{
    sa_call caller = sa_call_swap(command->call);
    sa_fpenv before = sa_fpenv_push();
    aclError status =
        command->type->run(command, command->accesses_depend_on_data ? accesses : NULL);
    sa_fpenv_pop(before);
    sa_call_swap(caller);
    return status;
}

void sa_command_check_device(const sa_command *command, int32_t device)
{
    for (const sa_span *span = command->spans; span < command->spans + command->span_count; span++)
        if (span->block && sa_block_is_allocated_on_device(span->block))
            sa_check_block_device(device, span->block->device, span->name);
}

aclError sa_command_run_now(sa_command *command)
{
    sa_access_set *accesses = sa_command_describe(command);
    aclError status = sa_command_execute(command, accesses);
    sa_check_done(accesses);
    sa_release(accesses);
    sa_release(command);
    return status;
}
