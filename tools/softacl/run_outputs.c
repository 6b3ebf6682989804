// A job's outputs as files: saving them, and comparing them with expected ones.
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "console.h"
#include "run.h"

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

// The file's name is made of the first input's name and a number, never of a tensor's name.
static aclError name_in(const char *folder, const cli_job *job, size_t index, sa_buffer *path)
{
    sa_buffer_printf(path, "%s%s%s.%zu.npy", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                     base_name(job->name), index);
    return path->failed ? CLI_NO_MEMORY() : ACL_SUCCESS;
}

static bool is_single_file(const char *output)
{
    return cli_has_extension(output, ".npy") && !cli_is_folder(output);
}

// The files that --expect names, or NULL after the last.
static const char *expected_file(const cli_call *call, size_t index)
{
    const sa_buffer *values = &call->values[CLI_EXPECT];
    size_t at = 0;
    for (; index > 0 && at < values->size; index--)
        at += strlen(sa_buffer_text(values) + at) + 1;
    return at < values->size ? sa_buffer_text(values) + at : NULL;
}

static int by_base_name(const void *a, const void *b)
{
    return strcmp(base_name(*(char *const *)a), base_name(*(char *const *)b));
}

static aclError check_names_differ(const cli_paths *paths, size_t width)
{
    size_t count = paths->count / width;
    char **firsts = sa_calloc(count, sizeof *firsts);
    if (!firsts)
        return CLI_NO_MEMORY();
    for (size_t i = 0; i < count; i++)
        firsts[i] = paths->items[i * width];
    qsort(firsts, count, sizeof *firsts, by_base_name);
    aclError status = ACL_SUCCESS;
    for (size_t i = 1; i < count && status == ACL_SUCCESS; i++)
        if (by_base_name(&firsts[i - 1], &firsts[i]) == 0)
            status = CLI_MISUSE("outputs are named after the first input's file, and two runs have "
                                "\"%.300s\"; run them apart, each with its own folder",
                                base_name(firsts[i]));
    sa_free(firsts);
    return status;
}

static bool expects_folder(const cli_call *call)
{
    const char *expected = cli_value(call, CLI_EXPECT);
    return expected && cli_is_folder(expected) && !expected_file(call, 1);
}

static aclError name_expected(const cli_call *call, const cli_job *job, size_t index,
                              sa_buffer *path)
{
    if (expects_folder(call))
        return name_in(cli_value(call, CLI_EXPECT), job, index, path);
    sa_buffer_printf(path, "%s", expected_file(call, index));
    return path->failed ? CLI_NO_MEMORY() : ACL_SUCCESS;
}

static aclError name_output(const cli_call *call, const cli_job *job, size_t index, sa_buffer *path)
{
    const char *output = cli_value(call, CLI_OUTPUT);
    if (!is_single_file(output))
        return name_in(output, job, index, path);
    sa_buffer_printf(path, "%s", output);
    return path->failed ? CLI_NO_MEMORY() : ACL_SUCCESS;
}

static void note_read(const char *path, sa_buffer *ids)
{
    sa_file_id id;
    if (path && sa_file_identify(path, &id))
        sa_buffer_append(ids, &id, sizeof id);
}

static int by_id(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(sa_file_id));
}

// Gives the sorted sa_file_id of every file that any job reads.
static aclError list_read_files(const cli_session *session, const cli_paths *paths, sa_buffer *ids)
{
    const cli_call *call = session->call;
    size_t outputs = session->signature->output_count;
    note_read(call->operands[0], ids);
    note_read(cli_value(call, CLI_LABELS), ids);
    note_read(cli_value(call, CLI_AIPP), ids);
    note_read(cli_value(call, CLI_SOURCE), ids);
    for (size_t i = 0; i < paths->count; i++)
        note_read(paths->items[i], ids);
    for (size_t i = 0; cli_value(call, CLI_EXPECT) && i < cli_job_count(session, paths) * outputs;
         i++) {
        cli_job job = cli_job_at(session, paths, i / outputs);
        sa_buffer path = {0};
        ids->failed |= name_expected(call, &job, i % outputs, &path) != ACL_SUCCESS;
        note_read(sa_buffer_text(&path), ids);
        sa_buffer_free(&path);
    }
    if (ids->failed || !ids->data)
        return CLI_NO_MEMORY();
    qsort(ids->data, ids->size / sizeof(sa_file_id), sizeof(sa_file_id), by_id);
    return ACL_SUCCESS;
}

static aclError check_nothing_read_is_replaced(const cli_session *session, const cli_paths *paths)
{
    sa_buffer ids = {0};
    size_t outputs = session->signature->output_count;
    aclError status = list_read_files(session, paths, &ids);
    for (size_t i = 0; i < cli_job_count(session, paths) * outputs && status == ACL_SUCCESS; i++) {
        cli_job job = cli_job_at(session, paths, i / outputs);
        sa_buffer path = {0};
        sa_file_id id;
        status = name_output(session->call, &job, i % outputs, &path);
        if (status == ACL_SUCCESS && sa_output_identify(sa_buffer_text(&path), &id) &&
            bsearch(&id, ids.data, ids.size / sizeof id, sizeof id, by_id))
            status = cli_refuse_replacing(sa_buffer_text(&path));
        sa_buffer_free(&path);
    }
    sa_buffer_free(&ids);
    return status;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

aclError cli_check_outputs(const cli_session *session, const cli_paths *paths)
{
    const cli_call *call = session->call;
    const char *output = cli_value(call, CLI_OUTPUT), *expected = cli_value(call, CLI_EXPECT);
    size_t jobs = cli_job_count(session, paths), outputs = session->signature->output_count;
    if (output && is_single_file(output) && jobs * outputs != 1)
        return CLI_MISUSE("-o names one file, but there are %zu outputs; name a folder",
                          jobs * outputs);
    if (output && is_single_file(output) && session->has_clips)
        return CLI_MISUSE("-o names one file, but each frame of a clip has outputs; name a folder");
    if (output && expected && session->has_clips && is_same_file(output, expected))
        return cli_refuse_replacing(output);
    bool by_files = expected && !expects_folder(call);
    if (by_files && (jobs > 1 || session->has_clips))
        return CLI_MISUSE("for several runs, --expect must name one folder, as -o writes it");
    if (by_files && (!expected_file(call, outputs - 1) || expected_file(call, outputs)))
        return CLI_MISUSE("the model has %zu output%s; give --expect once for each, in their order",
                          outputs, cli_plural(outputs));
    if ((output || expected) && jobs > 1)
        SA_TRY(check_names_differ(paths, session->signature->input_count));
    return output ? check_nothing_read_is_replaced(session, paths) : ACL_SUCCESS;
}

aclError cli_job_save(const cli_session *session, cli_job *job)
{
    const char *output = cli_value(session->call, CLI_OUTPUT);
    for (size_t i = 0; output && i < session->signature->output_count; i++) {
        cli_result *result = &job->results[i];
        SA_TRY(name_output(session->call, job, i, &result->saved_as));
        SA_TRY(sa_npy_save(sa_buffer_text(&result->saved_as), result->type, result->dims,
                           result->rank, result->data));
    }
    return ACL_SUCCESS;
}

static aclError compare(const cli_input *file, size_t index, cli_result *result)
{
    sa_dims_text shape = sa_format_dims(result->dims, result->rank);
    size_t size = result->count * sa_dtype_size(result->type);
    if (file->kind == CLI_PICTURE)
        return CLI_FAIL("%.400s: it is a picture; --expect takes .npy and raw files", file->path);
    if (file->kind == CLI_ARRAY &&
        !cli_same_shape(result->dims, result->rank, file->array.dims, file->array.rank))
        return CLI_FAIL("%.400s: the array's shape is %s, and output %zu has %s", file->path,
                        sa_format_dims(file->array.dims, file->array.rank).text, index, shape.text);
    if (file->kind == CLI_RAW && file->size != size)
        return CLI_FAIL("%.400s: it holds %zu bytes, and output %zu has %zu, for %s %s", file->path,
                        file->size, index, size, sa_dtype_name(result->type), shape.text);
    const cli_values ours = {result->type, result->data},
                     theirs = {file->kind == CLI_ARRAY ? file->array.type : result->type,
                               file->data};
    result->difference = cli_measure(ours, theirs, result->dims, result->rank);
    result->compared = true;
    return ACL_SUCCESS;
}

static aclError compare_with(const char *path, size_t index, cli_result *result)
{
    cli_input file;
    aclError status = cli_input_load(path, &file);
    if (status == ACL_SUCCESS)
        status = compare(&file, index, result);
    cli_input_free(&file);
    return status;
}

aclError cli_job_compare(const cli_session *session, cli_job *job)
{
    const char *first = cli_value(session->call, CLI_EXPECT);
    for (size_t i = 0; first && i < session->signature->output_count; i++) {
        sa_buffer path = {0};
        aclError status = name_expected(session->call, job, i, &path);
        if (status == ACL_SUCCESS)
            status = compare_with(sa_buffer_text(&path), i, &job->results[i]);
        sa_buffer_free(&path);
        SA_TRY(status);
    }
    return ACL_SUCCESS;
}
