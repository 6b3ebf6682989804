#include "labels.h"

#include <string.h>

#include "console.h"
#include "files.h"

static aclError decode(const uint8_t *bytes, size_t size, sa_buffer *out)
{
    const char *kind = sa_file_kind(bytes, size);
    if (kind)
        return CLI_FAIL("labels must be text, one on each line, but it is %s", kind);
    SA_TRY(sa_text_decode(bytes, size, out));
    const char *text = sa_buffer_text(out);
    if (strlen(text) != out->size)
        return CLI_FAIL("it is not text, or is UTF-16 without a byte-order mark; labels must stand "
                        "one on each line, in UTF-8");
    for (size_t at = 0, line = 1, length; at < out->size; line += text[at] == '\n', at += length)
        if (!(length = sa_utf8_decode(text + at, out->size - at, &(uint32_t){0})))
            return CLI_FAIL("line %zu is not UTF-8; save the file as UTF-8", line);
    return ACL_SUCCESS;
}

static char *take_line(char **rest)
{
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    *rest = !*end ? NULL : end + (strncmp(end, "\r\n", 2) == 0 ? 2 : 1);
    while (end > line && strchr(" \t\x1A", end[-1])) // 1A ends a DOS file.
        end--;
    *end = '\0';
    return line + strspn(line, " \t");
}

static aclError split(cli_labels *self)
{
    self->lines = sa_calloc(self->text.size + 1, sizeof *self->lines);
    self->names = sa_calloc(self->text.size + 1, sizeof *self->names);
    if (!self->lines || !self->names)
        return CLI_NO_MEMORY();
    size_t read = 0;
    for (char *rest = (char *)self->text.data; rest;) {
        const char *line = self->lines[read++] = take_line(&rest);
        if (*line) {
            self->names[self->count++] = line;
            self->line_count = read;
        }
    }
    return self->count ? ACL_SUCCESS : CLI_FAIL("it is empty; labels must stand one on each line");
}

const char **cli_labels_for(const cli_labels *labels, size_t classes)
{
    return labels->line_count == classes ? labels->lines
           : labels->count == classes    ? labels->names
                                         : NULL;
}

aclError cli_labels_read(const char *path, cli_labels *out_labels)
{
    *out_labels = (cli_labels){0};
    uint8_t *bytes;
    size_t size;
    SA_TRY(cli_read_file(path, SA_AIPP_MAX_CONFIG_BYTES, &bytes, &size));
    sa_capture capture;
    sa_capture_begin(&capture);
    aclError status = decode(bytes, size, &out_labels->text);
    sa_free(bytes);
    return cli_about(path, &capture, status == ACL_SUCCESS ? split(out_labels) : status);
}

void cli_labels_free(cli_labels *labels)
{
    sa_buffer_free(&labels->text);
    sa_free(labels->lines);
    sa_free(labels->names);
}
