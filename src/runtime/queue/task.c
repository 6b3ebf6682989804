#include "runtime/queue/task.h"

#include "base/resource.h"

sa_task *sa_task_new(sa_command *command)
{
    sa_task *task = sa_malloc(sizeof *task);
    if (!task) {
        sa_release(command);
        return SA_FAIL(NULL, "there is no memory for a task");
    }
    *task = (sa_task){.command = command, .call = command ? command->call : sa_call_current()};
    task->accesses = command ? sa_command_describe(command) : sa_accesses_new(task->call);
    task->queuing.pending = command && command->accesses_depend_on_data;
    if (sa_task_calls_program(task)) {
        task->queuing.sets = sa_sync_point_new();
        task->queuing.blocks_on_callback = true;
    }
    return task;
}

void sa_task_free(sa_task *task)
{
    for (sa_task *next; task; task = next) {
        next = task->next;
        if (task->queuing.pending && task->queuing.position.sequence)
            sa_check_commit(task->accesses);
        if (sa_task_calls_program(task)) {
            sa_check_callback_released(task->queuing.sets);
            sa_release(task->queuing.sets);
        }
        sa_release(task->accesses);
        sa_release(task->command);
        sa_release(task->after);
        sa_release(task->done);
        sa_free(task);
    }
}
