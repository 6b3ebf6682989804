#include "files.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "console.h"

#define MAX_INPUT_BYTES ((size_t)4 << 30)
#define MAX_PICTURE_BYTES ((size_t)256 << 20)

bool cli_has_extension(const char *path, const char *extensions)
{
    const char *own = strrchr(path, '.');
    size_t length = own ? strlen(own) : 0;
    for (const char *at = extensions; own && at; at = strchr(at + 1, '.'))
        if (strncasecmp(at, own, length) == 0 && (at[length] == '.' || at[length] == '\0'))
            return true;
    return false;
}

bool cli_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

aclError cli_check_distinct(const char *output, const char *input)
{
    struct stat a, b;
    if (input && stat(output, &a) == 0 && stat(input, &b) == 0 && a.st_dev == b.st_dev &&
        a.st_ino == b.st_ino)
        return CLI_MISUSE("writing \"%.400s\" would replace a file that this command reads; give "
                          "-o another name",
                          output);
    return ACL_SUCCESS;
}

static aclError explain(int error, size_t limit)
{
    if (error == EFBIG)
        return CLI_FAIL("the file is too large; the limit is %zu bytes", limit);
    return error ? CLI_FAIL("%s", sa_file_problem(error)) : ACL_SUCCESS;
}

aclError cli_read_file(const char *path, size_t limit, uint8_t **out_data, size_t *out_size)
{
    sa_capture capture;
    sa_capture_begin(&capture);
    return cli_about(path, &capture, explain(sa_file_read(path, limit, out_data, out_size), limit));
}

void cli_input_replace(cli_input *input, cli_input_kind kind, uint8_t *data, size_t size)
{
    sa_free(input->data);
    input->kind = kind;
    input->data = data;
    input->size = size;
}

static aclError decode_array(cli_input *input)
{
    if (!input->array.fortran_order && !input->array.big_endian) { // Large files are held once.
        input->array.data = memmove(input->data, input->array.data, input->array.size);
        input->size = input->array.size;
        return ACL_SUCCESS;
    }
    uint8_t *elements = sa_malloc(input->array.size);
    if (!elements)
        return CLI_NO_MEMORY();
    sa_npy_copy(&input->array, elements);
    input->array.data = elements;
    cli_input_replace(input, CLI_ARRAY, elements, input->array.size);
    return ACL_SUCCESS;
}

// Tells the kind from the file's start, and refuses what that shows to be wrong.
static aclError recognise(cli_input *input, const sa_lazy_file *file)
{
    if (cli_has_extension(input->path, CLI_RAW_EXTENSIONS)) // Raw pixels can start in any way.
        return ACL_SUCCESS;
    if (sa_photo_recognise(file->data, file->size)) {
        input->kind = CLI_PICTURE;
        return explain(file->size > MAX_PICTURE_BYTES ? EFBIG : 0, MAX_PICTURE_BYTES);
    }
    if (sa_npy_recognise(file->data, file->size) || cli_has_extension(input->path, ".npy")) {
        input->kind = CLI_ARRAY;
        return sa_npy_parse(file->data, file->size, &input->array);
    }
    if (cli_has_extension(input->path, CLI_PICTURE_EXTENSIONS CLI_FOREIGN_EXTENSIONS))
        return CLI_FAIL("its %zu bytes are not a JPEG or a PNG; save the picture as one of those",
                        file->size);
    if (cli_has_extension(input->path, ".npz"))
        return CLI_FAIL("it is an archive of arrays; write each to its own file with numpy.save");
    return ACL_SUCCESS;
}

static aclError read_input(cli_input *input, sa_lazy_file *file)
{
    SA_TRY(explain(sa_lazy_open(input->path, MAX_INPUT_BYTES, file), MAX_INPUT_BYTES));
    SA_TRY(explain(sa_lazy_reach(file, 2 * SA_NPY_MAX_HEADER), 0));
    SA_TRY(recognise(input, file));
    return explain(sa_lazy_finish(file), 0);
}

static aclError load(cli_input *input)
{
    sa_lazy_file file;
    aclError status = read_input(input, &file);
    input->size = file.size;
    input->data = sa_lazy_close(&file);
    if (status != ACL_SUCCESS || input->kind == CLI_RAW)
        return status;
    if (input->kind == CLI_ARRAY)
        return decode_array(input);
    SA_TRY(sa_photo_decode(input->data, input->size, &input->picture));
    cli_input_replace(input, CLI_PICTURE, input->picture.data, sa_image_bytes(&input->picture));
    return ACL_SUCCESS;
}

aclError cli_input_load(const char *path, cli_input *out_input)
{
    *out_input = (cli_input){.path = path};
    sa_capture capture;
    sa_capture_begin(&capture);
    return cli_about(path, &capture, load(out_input));
}

void cli_input_free(cli_input *input)
{
    cli_input_replace(input, CLI_RAW, NULL, 0);
}

aclError cli_read_config(const char *path, sa_aipp_config *out_config)
{
    if (cli_has_extension(path, CLI_PICTURE_EXTENSIONS ".onnx.om"))
        return CLI_MISUSE("\"%.400s\" stands where the config belongs; `softacl config` writes one",
                          path);
    uint8_t *text;
    size_t size;
    SA_TRY(cli_read_file(path, SA_AIPP_MAX_CONFIG_BYTES, &text, &size));
    sa_buffer warnings = {0};
    sa_capture capture;
    sa_capture_begin(&capture);
    aclError status =
        cli_about(path, &capture, sa_aipp_config_parse(text, size, &warnings, out_config));
    for (const char *line = sa_buffer_text(&warnings), *end; (end = strchr(line, '\n'));
         line = end + 1)
        cli_note("warning: %.400s: %.*s", path, (int)(end - line), line);
    sa_buffer_free(&warnings);
    sa_free(text);
    if (status != ACL_SUCCESS || out_config->count > 0)
        return status;
    sa_aipp_config_free(out_config);
    return CLI_FAIL("%.400s: it has no aipp_op block; `softacl config` writes one", path);
}

aclError cli_describe_model(const char *path, sa_signature **out_signature)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return CLI_FAIL("%.400s: %s", path, sa_file_problem(errno));
    if (S_ISDIR(status.st_mode) || cli_has_extension(path, CLI_PICTURE_EXTENSIONS ".npy.cfg"))
        return CLI_MISUSE("\"%.400s\" stands where the model belongs, a .om or ONNX file", path);
    sa_capture capture;
    sa_capture_begin(&capture);
    return cli_about(path, &capture, sa_describe_file(path, out_signature));
}
