#include "runtime/init_config.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/error.h"
#include "base/file.h"
#include "base/resource.h"

enum { MAX_CONFIG_SIZE = 16 << 20 };

// The vendor's files give the number as a string.
static aclError read_default_device(const json_t *section, sa_init_config *config)
{
    const json_t *device = json_object_get(section, "default_device");
    if (!section || (json_is_object(section) && !device))
        return ACL_SUCCESS;
    const char *digits = json_string_value(device);
    double number = json_is_number(device) ? json_number_value(device) : -1;
    if (digits && *digits && strspn(digits, "0123456789") == json_string_length(device))
        number = (double)strtoll(digits, NULL, 10);
    if (number < 0 || number > INT32_MAX || number != (int32_t)number)
        return SA_FAIL(ACL_ERROR_PARSE_FILE, "defaultDevice must hold a device's number, as in "
                                             "{\"defaultDevice\": {\"default_device\": \"0\"}}");
    config->has_default_device = true;
    config->default_device = (int32_t)number;
    return ACL_SUCCESS;
}

static aclError parse_text(const sa_buffer *text, sa_init_config *config)
{
    if (strspn(sa_buffer_text(text), " \t\r\n") == text->size)
        return ACL_SUCCESS;
    json_error_t error;
    json_t *root = json_loadb(sa_buffer_text(text), text->size,
                              JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    if (!root)
        return SA_FAIL(ACL_ERROR_PARSE_FILE,
                       "line %d, column %d: %s; the file must be JSON in UTF-8", error.line,
                       error.column, error.text);
    config->asks_for_dump_or_profile =
        json_object_get(root, "dump") || json_object_get(root, "profiler");
    aclError status = read_default_device(json_object_get(root, "defaultDevice"), config);
    json_decref(root);
    return status;
}

aclError sa_init_config_parse(const void *bytes, size_t size, sa_init_config *out_config)
{
    *out_config = (sa_init_config){0};
    sa_buffer text = {0};
    aclError status = sa_text_decode(bytes, size, &text);
    if (status == ACL_SUCCESS)
        status = parse_text(&text, out_config);
    sa_buffer_free(&text);
    return status == ACL_ERROR_INVALID_PARAM ? ACL_ERROR_PARSE_FILE : status;
}

aclError sa_init_config_read(const char *path, sa_init_config *out_config)
{
    uint8_t *bytes;
    size_t size;
    int error = sa_file_read(path, MAX_CONFIG_SIZE, &bytes, &size);
    if (error)
        return SA_FAIL(ACL_ERROR_INVALID_FILE,
                       "configPath \"%s\" must be a readable file of at most 16 MiB: %s", path,
                       sa_file_problem(error));
    sa_capture capture;
    sa_capture_begin(&capture);
    aclError status = sa_init_config_parse(bytes, size, out_config);
    sa_capture_end(&capture);
    sa_free(bytes);
    return status ? SA_FAIL(status, "configPath \"%s\": %s", path, capture.message) : ACL_SUCCESS;
}
