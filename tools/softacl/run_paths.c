// From the operands to jobs: files are dealt out to the model's inputs.
#include <string.h>

#include "console.h"
#include "run.h"

// One operand for each input. Folders go in step, and a single file serves all their jobs.
static aclError deal_out(char *const *operands, size_t width, cli_paths *lists, cli_paths *paths)
{
    size_t longest = 0;
    for (size_t i = 0; i < width; i++) {
        SA_TRY(cli_paths_expand(operands[i], &lists[i]));
        longest = lists[i].count > lists[longest].count ? i : longest;
    }
    size_t count = lists[longest].count;
    for (size_t i = 0; i < width; i++)
        if (lists[i].count != count && cli_is_folder(operands[i]))
            return CLI_FAIL("\"%.300s\" has %zu files and \"%.300s\" has %zu; they are paired in "
                            "the order of their names, so they must have as many",
                            operands[longest], count, operands[i], lists[i].count);
    for (size_t job = 0; job < count; job++)
        for (size_t i = 0; i < width; i++)
            SA_TRY(cli_paths_add(paths, "", lists[i].items[job % lists[i].count]));
    return ACL_SUCCESS;
}

aclError cli_list_jobs(const cli_session *session, cli_paths *out_paths)
{
    size_t width = session->signature->input_count, given = session->call->operand_count - 1;
    if (width == 0 ? given > 0 : given == 0 || given % width != 0)
        return CLI_MISUSE("the model has %zu inputs, and %zu %s given; name one file or folder for "
                          "each, in the order that `softacl inspect` shows",
                          width, given, given == 1 ? "is" : "are");
    cli_paths *lists = sa_calloc(width, sizeof *lists);
    aclError status = lists ? ACL_SUCCESS : CLI_NO_MEMORY();
    for (size_t first = 1; first <= given && status == ACL_SUCCESS; first += width) {
        status = deal_out(session->call->operands + first, width, lists, out_paths);
        for (size_t i = 0; i < width; i++)
            cli_paths_free(&lists[i]);
    }
    sa_free(lists);
    return status;
}

size_t cli_job_count(const cli_session *session, const cli_paths *paths)
{
    size_t width = session->signature->input_count;
    return width ? paths->count / width : 1;
}

cli_job cli_job_at(const cli_session *session, const cli_paths *paths, size_t index)
{
    size_t width = session->signature->input_count;
    if (width == 0)
        return (cli_job){.name = session->call->operands[0]};
    return (cli_job){.paths = paths->items + index * width, .name = paths->items[index * width]};
}
