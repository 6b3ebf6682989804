#include "paths.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "files.h"

void cli_paths_free(cli_paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        sa_free(paths->items[i]);
    sa_free(paths->items);
    *paths = (cli_paths){0};
}

aclError cli_paths_add(cli_paths *paths, const char *folder, const char *name)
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
        ".npy" CLI_PICTURE_EXTENSIONS CLI_CLIP_EXTENSIONS CLI_RAW_EXTENSIONS CLI_FOREIGN_EXTENSIONS;
    size_t others = 0;
    for (const struct dirent *entry; errno = 0, (entry = readdir(listing));) {
        if (entry->d_name[0] == '.')
            continue;
        if (cli_has_extension(entry->d_name, known))
            SA_TRY(cli_paths_add(paths, folder, entry->d_name));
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

aclError cli_paths_expand(const char *operand, cli_paths *paths)
{
    if (!cli_is_folder(operand))
        return cli_paths_add(paths, "", operand);
    DIR *listing = opendir(operand);
    if (!listing)
        return CLI_FAIL("%.400s: %s", operand, sa_file_problem(errno));
    aclError status = read_folder(operand, listing, paths);
    closedir(listing);
    return status;
}
