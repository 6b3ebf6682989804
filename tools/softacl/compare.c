// softacl compare
#include <string.h>

#include "console.h"
#include "files.h"
#include "json.h"
#include "paths.h"
#include "verdict.h"

typedef struct comparison {
    cli_call *call;
    cli_limits limits;
    aclDataType raw_type; // ACL_DT_UNDEFINED without --type.
} comparison;

static aclError get_raw_type(const cli_call *call, aclDataType *out)
{
    static const char *const words[] = {"fp32/float32/float",
                                        "fp16/float16",
                                        "bf16/bfloat16",
                                        "fp64/float64/double",
                                        "int8",
                                        "uint8",
                                        "int16",
                                        "int32",
                                        "int64",
                                        NULL};
    static const aclDataType types[] = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16,  ACL_DOUBLE, ACL_INT8,
                                        ACL_UINT8, ACL_INT16,   ACL_INT32, ACL_INT64};
    int choice = 0;
    SA_TRY(cli_get_choice(call, CLI_TYPE, words, &choice));
    *out = cli_value(call, CLI_TYPE) ? types[choice] : ACL_DT_UNDEFINED;
    return ACL_SUCCESS;
}

// A raw file has the type of --type or else the other file's, and the other file's shape.
static aclError describe_raw(const comparison *self, cli_input *raw, const cli_input *other)
{
    if (raw->kind == CLI_PICTURE)
        return CLI_FAIL("%.400s: it is a picture; compare takes .npy and raw files", raw->path);
    if (raw->kind != CLI_RAW)
        return ACL_SUCCESS;
    if (self->raw_type == ACL_DT_UNDEFINED && other->kind != CLI_ARRAY)
        return CLI_MISUSE("%.300s and %.300s are both raw; give their --type", raw->path,
                          other->path);
    const aclDataType type =
        self->raw_type == ACL_DT_UNDEFINED ? other->array.type : self->raw_type;
    raw->array = other->kind == CLI_ARRAY
                     ? other->array
                     : (sa_npy){.rank = 1, .dims = {(int64_t)(raw->size / sa_dtype_size(type))}};
    raw->array.type = type;
    size_t size = 0;
    if (!sa_tensor_bytes(type, raw->array.dims, raw->array.rank, &size) || size != raw->size)
        return CLI_FAIL("%.400s: it holds %zu bytes, and %s %s has %zu", raw->path, raw->size,
                        sa_dtype_name(type), sa_format_dims(raw->array.dims, raw->array.rank).text,
                        size);
    return ACL_SUCCESS;
}

static aclError measure(const comparison *self, cli_input *a, cli_input *b, cli_difference *out)
{
    SA_TRY(describe_raw(self, b->kind == CLI_PICTURE ? b : a, b));
    SA_TRY(describe_raw(self, b, a));
    if (!cli_same_shape(a->array.dims, a->array.rank, b->array.dims, b->array.rank))
        return CLI_FAIL("%.300s has the shape %s, and %.300s has %s", a->path,
                        sa_format_dims(a->array.dims, a->array.rank).text, b->path,
                        sa_format_dims(b->array.dims, b->array.rank).text);
    *out = cli_measure((cli_values){a->array.type, a->data}, (cli_values){b->array.type, b->data},
                       a->array.dims, a->array.rank);
    return ACL_SUCCESS;
}

static void report(const comparison *self, const char *const paths[2], const cli_difference *found,
                   const char *error, bool passed)
{
    if (!cli_value(self->call, CLI_JSON)) {
        if (!error)
            cli_say("%s: largest error %.6g, cosine %.6f", paths[0], found->largest_error,
                    found->cosine);
        return;
    }
    cli_json_object(NULL);
    cli_json_string("file", paths[0]);
    cli_json_string("expected", paths[1]);
    if (error) {
        cli_json_string("error", error);
    } else {
        cli_json_number("largest_error", found->largest_error);
        cli_json_number("cosine", found->cosine);
    }
    cli_json_bool("passed", passed);
    cli_json_end();
}

// A bad pair is named, and the others are still compared. Only a wrong command line is a failure.
static aclError compare_files(const comparison *self, const char *const paths[2])
{
    cli_input a = {0}, b = {0};
    cli_difference found = {0};
    sa_capture capture;
    sa_capture_begin(&capture);
    aclError status = cli_input_load(paths[0], &a);
    if (status == ACL_SUCCESS && (status = cli_input_load(paths[1], &b)) == ACL_SUCCESS)
        status = measure(self, &a, &b, &found);
    sa_capture_end(&capture);
    cli_input_free(&a);
    cli_input_free(&b);
    if (status == CLI_ERROR_MISUSE)
        return CLI_MISUSE("%s", capture.message);
    const bool passed = status == ACL_SUCCESS && cli_passes(&self->limits, &found, paths[0]);
    report(self, paths, &found, status == ACL_SUCCESS ? NULL : capture.message, passed);
    if (status != ACL_SUCCESS) {
        cli_error(capture.message);
        self->call->exit_status = CLI_EXIT_FAILED;
    } else if (!passed && self->call->exit_status == 0) {
        self->call->exit_status = CLI_EXIT_DIFFERENT;
    }
    return ACL_SUCCESS;
}

// Makes the pairs, end to end. A file that only one folder has is paired too, and then fails.
static aclError pair_folders(char *const folders[2], cli_paths lists[2], cli_paths *pairs)
{
    SA_TRY(cli_paths_expand(folders[0], &lists[0]));
    SA_TRY(cli_paths_expand(folders[1], &lists[1]));
    for (size_t next[2] = {0}; next[0] < lists[0].count || next[1] < lists[1].count;) {
        const char *names[2];
        for (size_t i = 0; i < 2; i++)
            names[i] = next[i] < lists[i].count ? strrchr(lists[i].items[next[i]], '/') + 1 : NULL;
        const int order = !names[0] ? 1 : !names[1] ? -1 : strverscmp(names[0], names[1]);
        for (size_t i = 0; i < 2; i++)
            SA_TRY(cli_paths_add(pairs, folders[i], names[order > 0]));
        next[0] += order <= 0;
        next[1] += order >= 0;
    }
    return ACL_SUCCESS;
}

static aclError compare_all(const comparison *self, char *const *paths, size_t count)
{
    const bool json = cli_value(self->call, CLI_JSON);
    if (json) {
        cli_json_object(NULL);
        cli_json_array("comparisons");
    }
    aclError status = ACL_SUCCESS;
    for (size_t i = 0; i < count && status == ACL_SUCCESS; i += 2) {
        cli_progress("pair", i / 2, count / 2);
        status = compare_files(self, (const char *const *)paths + i);
    }
    if (json) {
        cli_json_end();
        cli_json_end();
    }
    return status;
}

static aclError run(cli_call *call)
{
    comparison self = {call};
    SA_TRY(cli_get_limits(call, &self.limits));
    SA_TRY(get_raw_type(call, &self.raw_type));
    if (!cli_value(call, CLI_TOLERANCE) && !cli_value(call, CLI_COSINE))
        self.limits.tolerance = 0;
    if (cli_is_folder(call->operands[0]) != cli_is_folder(call->operands[1]))
        return CLI_MISUSE(
            "of %.300s and %.300s, only one is a folder; give two files or two folders",
            call->operands[0], call->operands[1]);
    if (!cli_is_folder(call->operands[0]))
        return compare_all(&self, call->operands, 2);
    cli_paths lists[2] = {0}, pairs = {0};
    aclError status = pair_folders(call->operands, lists, &pairs);
    if (status == ACL_SUCCESS)
        status = compare_all(&self, pairs.items, pairs.count);
    cli_paths_free(&lists[0]);
    cli_paths_free(&lists[1]);
    cli_paths_free(&pairs);
    return status;
}

const cli_command cli_compare = {
    .name = "compare",
    .summary = "Judges two outputs: .npy or raw files, or folders of them",
    .operands = "A B [options]",
    .examples = "  softacl compare out.bin expected.npy --cosine 0.999\n"
                "  softacl compare results/ expected/ --tolerance 1e-3\n",
    .least_operands = 2,
    .most_operands = 2,
    .usage = (const cli_usage[]){CLI_USAGE_LIMITS,
                                 {CLI_TYPE, "TYPE",
                                  "that of raw files, such as fp32; by default the .npy file's"},
                                 {CLI_JSON, NULL, "reports as JSON"},
                                 {0}},
    .run = run,
};
