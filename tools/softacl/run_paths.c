// From the operands to jobs: folders are listed, and files dealt out to the model's inputs.
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "run.h"

void cli_paths_free(cli_paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        sa_free(paths->items[i]);
    sa_free(paths->items);
    *paths = (cli_paths){0};
}

static aclError add_path(cli_paths *paths, const char *folder, const char *name)
{
    sa_buffer path = {0};
    bool slash = *folder && folder[strlen(folder) - 1] != '/';
    sa_buffer_printf(&path, "%s%s%s", folder, slash ? "/" : "", name);
    char **items = sa_grow(paths->items, &paths->capacity, paths->count + 1, sizeof *items);
    if (items)
        paths->items = items;
    if (!items || path.failed) {
        sa_buffer_free(&path);
        return CLI_NO_MEMORY();
    }
    paths->items[paths->count++] = (char *)path.data;
    return ACL_SUCCESS;
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static aclError read_folder(const char *folder, DIR *listing, cli_paths *paths)
{
    static const char known[] =
        ".npy" CLI_PICTURE_EXTENSIONS CLI_RAW_EXTENSIONS CLI_FOREIGN_EXTENSIONS;
    size_t others = 0;
    for (const struct dirent *entry; errno = 0, (entry = readdir(listing));) {
        if (entry->d_name[0] == '.')
            continue;
        if (cli_has_extension(entry->d_name, known))
            SA_TRY(add_path(paths, folder, entry->d_name));
        else
            others++;
    }
    if (errno)
        return CLI_FAIL("%.400s: %s", folder, sa_file_problem(errno));
    if (paths->count == 0)
        return CLI_FAIL("%.400s: the folder holds no .jpg, .png, .npy or .bin file; folders within "
                        "it are not searched",
                        folder);
    if (others)
        cli_note("note: %.400s: left out %zu name%s that %s not a picture, .npy or raw file",
                 folder, others, cli_plural(others), others == 1 ? "is" : "are");
    qsort(paths->items, paths->count, sizeof *paths->items, by_name);
    return ACL_SUCCESS;
}

static aclError expand(const char *operand, cli_paths *paths)
{
    if (!cli_is_folder(operand))
        return add_path(paths, "", operand);
    DIR *listing = opendir(operand);
    if (!listing)
        return CLI_FAIL("%.400s: %s", operand, sa_file_problem(errno));
    aclError status = read_folder(operand, listing, paths);
    closedir(listing);
    return status;
}

// One operand for each input. Folders go in step, and a single file serves all their jobs.
static aclError deal_out(char *const *operands, size_t width, cli_paths *lists, cli_paths *paths)
{
    size_t longest = 0;
    for (size_t i = 0; i < width; i++) {
        SA_TRY(expand(operands[i], &lists[i]));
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
            SA_TRY(add_path(paths, "", lists[i].items[job % lists[i].count]));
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
