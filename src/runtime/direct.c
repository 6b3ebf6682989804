#include "runtime/direct.h"

#include "runtime/queue/command.h"

typedef struct direct_command {
    sa_command command;
    sa_access_work *work;
    void *context;
} direct_command;

static aclError run(const sa_command *command, sa_access_set *accesses)
{
    (void)accesses;
    const direct_command *self = (const direct_command *)command;
    return self->work(command->spans, self->context);
}

aclError sa_access_now(sa_span span, aclError no_memory, sa_access_work *work, void *context)
{
    static const sa_command_type type = {.run = run};
    direct_command *self = sa_command_new(&type, sizeof *self, 1);
    if (!self)
        return no_memory;
    self->work = work;
    self->context = context;
    self->command.spans[0] = span;
    aclError status = sa_span_open(self->command.spans, ACL_ERROR_INVALID_PARAM);
    if (status == ACL_SUCCESS)
        return sa_command_run_now(&self->command);
    sa_release(&self->command);
    return status;
}
