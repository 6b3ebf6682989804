// atc: converts an ONNX model into a .om file. The conversion itself is the library's.

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "flags.h"

#if defined(__aarch64__)
#define HOST_CPU "aarch64"
#else
#define HOST_CPU "x86_64"
#endif

enum { FAILED = 255 };

// The vendor adds the platform to the names of some models with ranges, so those get both names.
static size_t name_files(const atc_flags *flags, bool ranged, sa_buffer paths[SA_MAX_COPIES])
{
    sa_buffer_printf(&paths[0], "%s.om", flags->output);
    if (ranged)
        sa_buffer_printf(&paths[1], "%s_%s_%s.om", flags->output,
                         flags->host_env_os ? flags->host_env_os : "linux",
                         flags->host_env_cpu ? flags->host_env_cpu : HOST_CPU);
    return ranged ? 2 : 1;
}

static aclError write_files(const sa_buffer *paths, size_t count, const sa_buffer *image,
                            sa_buffer *report)
{
    const char *names[SA_MAX_COPIES];
    for (size_t i = 0; i < count; i++) {
        char printable[PATH_MAX];
        names[i] = sa_buffer_text(&paths[i]);
        sa_buffer_printf(report, "wrote %s\n", sa_printable(printable, sizeof printable, names[i]));
        if (paths[i].failed || report->failed)
            return SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is no memory for the report");
    }
    size_t failed;
    int error = sa_files_write(names, count, image->data, image->size, &failed);
    if (error)
        return SA_FAIL(ACL_ERROR_WRITE_FILE, "cannot write \"%s\": %s", names[failed],
                       sa_file_problem(error));
    return ACL_SUCCESS;
}

static aclError check_not_read(const char *output, const atc_flags *flags, const sa_buffer *weights)
{
    const sa_convert_options *given = &flags->convert;
    const char *files[] = {flags->model, given->insert_op_conf, given->keep_dtype,
                           given->modify_mixlist};
    const char *names = sa_buffer_text(weights);
    bool is_read = false;
    for (size_t i = 0; i < SA_COUNT(files); i++)
        is_read |= files[i] && sa_file_would_replace(output, files[i]);
    for (const char *name = names; name < names + weights->size && !is_read;
         name += strlen(name) + 1)
        is_read = sa_file_would_replace(output, name);
    if (is_read)
        return SA_FAIL(ACL_ERROR_WRITE_FILE,
                       "writing \"%s\" would replace a file that the model is made from; give "
                       "--output another name",
                       output);
    return ACL_SUCCESS;
}

static aclError convert(const atc_flags *flags, sa_buffer *report, sa_buffer *advice)
{
    sa_converted result;
    aclError status = sa_convert_file(flags->model, &flags->convert, &result);
    sa_buffer_append(advice, result.advice.data, result.advice.size);
    sa_buffer paths[SA_MAX_COPIES] = {{0}};
    if (status == ACL_SUCCESS) {
        sa_signature_summarise(result.signature, report);
        size_t count = name_files(flags, result.signature->ranged, paths);
        for (size_t i = 0; i < count && status == ACL_SUCCESS; i++)
            status = check_not_read(sa_buffer_text(&paths[i]), flags, &result.weight_files);
        if (status == ACL_SUCCESS)
            status = write_files(paths, count, &result.image, report);
    }
    for (size_t i = 0; i < SA_MAX_COPIES; i++)
        sa_buffer_free(&paths[i]);
    sa_converted_free(&result);
    return status;
}

int main(int argc, char **argv)
{
    char **arguments = argv + (argc > 0);
    sa_buffer report = {0}, advice = {0};
    atc_flags flags;
    sa_capture capture;
    sa_capture_begin(&capture);
    aclError status = atc_parse_flags(arguments, &flags);
    if (status == ACL_SUCCESS && !flags.help)
        status = atc_check_flags(&flags, arguments, &advice);
    if (status == ACL_SUCCESS && !flags.help)
        status = convert(&flags, &report, &advice);
    sa_capture_end(&capture);

    if (flags.help) {
        fputs(atc_usage, stdout);
    } else if (status == ACL_SUCCESS) {
        printf("%sATC run success\n", sa_buffer_text(&report));
    } else {
        fprintf(stderr, "atc: error: %s\n%s", capture.message, sa_buffer_text(&advice));
        printf("ATC run failed; the reason is on standard error\n");
    }
    sa_buffer_free(&report);
    sa_buffer_free(&advice);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "atc: error: cannot write to standard output: %s\n",
                sa_file_problem(errno));
        return FAILED;
    }
    return status == ACL_SUCCESS || flags.help ? 0 : FAILED;
}
