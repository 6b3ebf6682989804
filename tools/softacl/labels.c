#include "labels.h"

#include <string.h>

#include "console.h"
#include "files.h"

// The config reader knows the encodings that editors use, and leaves UTF-8 without a mark.
static aclError decode(const uint8_t *bytes, size_t size, sa_buffer *out)
{
    sa_aipp_text text;
    aclError status = sa_aipp_text_open(&text, bytes, size, NULL);
    if (status == ACL_SUCCESS)
        sa_buffer_append(out, text.next, (size_t)(text.end - text.next));
    sa_aipp_text_close(&text);
    SA_TRY(status);
    if (out->failed)
        return CLI_NO_MEMORY();
    if (strlen(sa_buffer_text(out)) != out->size)
        return CLI_FAIL("it is not text; labels must stand one on each line");
    return ACL_SUCCESS;
}

// Blank lines do not count. If one stood for a class, the count will not match the model's.
static aclError split(cli_labels *self)
{
    size_t capacity = 0;
    for (char *rest = (char *)self->text.data, *line; (line = strsep(&rest, "\r\n"));) {
        line += strspn(line, " \t");
        size_t length = strlen(line);
        while (length > 0 && strchr(" \t\x1A", line[length - 1])) // 1A ends a DOS file.
            line[--length] = '\0';
        if (length == 0)
            continue;
        const char **names = sa_grow(self->names, &capacity, self->count + 1, sizeof *names);
        if (!names)
            return CLI_NO_MEMORY();
        self->names = names;
        self->names[self->count++] = line;
    }
    return self->count ? ACL_SUCCESS : CLI_FAIL("it is empty; labels must stand one on each line");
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
    sa_free(labels->names);
}
