#include "files.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "console.h"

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

aclError cli_refuse_replacing(const char *output)
{
    return CLI_MISUSE("writing \"%.400s\" would replace a file that this command reads; give -o "
                      "another name",
                      output);
}

aclError cli_check_distinct(const char *output, const char *input)
{
    return input && sa_file_would_replace(output, input) ? cli_refuse_replacing(output)
                                                         : ACL_SUCCESS;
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

// Raw pixels may all be printable, but they do not look like a table of numbers.
static bool is_text(const char *path, const uint8_t *data, size_t size)
{
    if (cli_has_extension(path, ".txt.csv.tsv.json"))
        return true;
    if (!sa_file_is_text(data, size))
        return false;
    const char *text = (const char *)data;
    if (cli_has_extension(path, CLI_RAW_EXTENSIONS))
        return strspn(text, "0123456789+-.eE,;[] \t\r\n") >= sa_min(size, SA_NPY_MAX_HEADER) &&
               strpbrk(text, "0123456789") && strpbrk(text, ",\n");
    return sa_text_mark(data, size) != SA_NO_MARK || strchr(text, '\n') ||
           (strpbrk(text, "0123456789") && strpbrk(text, ",; \t"));
}

// Tells the kind from the file's start, and refuses what that shows to be wrong.
static aclError recognise(cli_input *input, const uint8_t *data, size_t size)
{
    const char *kind = sa_file_kind(data, size);
    // Raw pixels can start with a JPEG's three bytes, but not with a whole signature.
    if (sa_image_file_recognise(data, size) &&
        (kind || !cli_has_extension(input->path, CLI_RAW_EXTENSIONS))) {
        input->kind = CLI_PICTURE;
        return explain(size > MAX_PICTURE_BYTES ? EFBIG : 0, MAX_PICTURE_BYTES);
    }
    if (sa_npy_recognise(data, size) || (!kind && cli_has_extension(input->path, ".npy"))) {
        input->kind = CLI_ARRAY;
        return sa_npy_parse(data, size, &input->array);
    }
    if (cli_has_extension(input->path, CLI_PICTURE_EXTENSIONS CLI_FOREIGN_EXTENSIONS))
        return CLI_FAIL("its %zu bytes are not a JPEG or a PNG%s%s", size,
                        kind ? ", but " : "; save the picture as one of those", kind ? kind : "");
    if (cli_has_extension(input->path, CLI_CLIP_EXTENSIONS))
        return CLI_FAIL("it is a video, which only `softacl run` takes, as a model's first input");
    if (cli_has_extension(input->path, ".npz"))
        return CLI_FAIL("it is an archive of arrays; write each to its own file with numpy.save");
    if (kind || is_text(input->path, data, size))
        return CLI_FAIL("it must be a JPEG, a PNG, a .npy array or raw bytes, but it is %s",
                        kind ? kind
                             : "text; read it with numpy.loadtxt, and write it with numpy.save");
    return ACL_SUCCESS;
}

static aclError read_input(cli_input *input)
{
    SA_TRY(explain(sa_file_read(input->path, CLI_MAX_INPUT_BYTES, &input->data, &input->size),
                   CLI_MAX_INPUT_BYTES));
    if (input->size == 0 && !sa_file_identify(input->path, &(sa_file_id){0}))
        return CLI_FAIL("nothing came from it; a pipe can be read only once");
    return recognise(input, input->data, input->size);
}

static aclError load(cli_input *input)
{
    aclError status = read_input(input);
    if (status != ACL_SUCCESS || input->kind == CLI_RAW)
        return status;
    if (input->kind == CLI_ARRAY)
        return decode_array(input);
    SA_TRY(sa_image_file_decode(input->data, input->size, &input->picture));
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

// Keeps only the lines that start with the mark, if there are any, and blanks the rest, so that
// messages still give the right line and column.
static void uncover_settings(uint8_t *text, size_t size)
{
    const size_t length = strlen(CLI_SETTINGS_MARK);
    if (!memmem(text, size, "\n" CLI_SETTINGS_MARK, length + 1))
        return;
    for (size_t at = 0, end; at < size; at = end + 1) {
        const uint8_t *newline = memchr(text + at, '\n', size - at);
        end = newline ? (size_t)(newline - text) : size;
        const bool marked = end - at >= length && memcmp(text + at, CLI_SETTINGS_MARK, length) == 0;
        memset(text + at, ' ', marked ? length : end - at);
    }
}

aclError cli_read_config(const char *path, sa_aipp_config *out_config)
{
    if (cli_has_extension(path, CLI_PICTURE_EXTENSIONS ".onnx.om"))
        return CLI_MISUSE("\"%.400s\" stands where the config belongs; `softacl config` writes one",
                          path);
    uint8_t *text;
    size_t size;
    SA_TRY(cli_read_file(path, SA_AIPP_MAX_CONFIG_BYTES, &text, &size));
    uncover_settings(text, size);
    sa_buffer warnings = {0};
    sa_capture capture;
    sa_capture_begin(&capture);
    aclError status =
        cli_about(path, &capture, sa_aipp_config_parse(text, size, &warnings, out_config));
    SA_EACH_LINE (line, length, &warnings)
        cli_note("warning: %.400s: %.*s", path, length, line);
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
