#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/resource.h"
#include "base/text.h"

uint8_t *sa_buffer_extend(sa_buffer *buffer, size_t size)
{
    size_t needed;
    uint8_t *grown = NULL;
    if (!buffer->failed && sa_size_add(buffer->size + 1, size, &needed))
        grown = sa_grow(buffer->data, &buffer->capacity, needed, 1);
    if (!grown) {
        buffer->failed = true;
        return NULL;
    }
    uint8_t *added = grown + buffer->size;
    added[size] = 0;
    buffer->data = grown;
    buffer->size += size;
    return added;
}

void sa_buffer_append(sa_buffer *buffer, const void *bytes, size_t size)
{
    uint8_t *added = sa_buffer_extend(buffer, size);
    if (added && size)
        memcpy(added, bytes, size);
}

void sa_buffer_printf(sa_buffer *buffer, const char *format, ...)
{
    va_list measuring, writing;
    va_start(measuring, format);
    va_copy(writing, measuring);
    locale_t before = sa_locale_push();
    // A failure gives -1, which as a size is refused.
    size_t length = (size_t)vsnprintf(NULL, 0, format, measuring);
    uint8_t *added = sa_buffer_extend(buffer, length);
    if (added)
        vsnprintf((char *)added, length + 1, format, writing);
    sa_locale_pop(before);
    va_end(writing);
    va_end(measuring);
}

const char *sa_buffer_text(const sa_buffer *buffer)
{
    return buffer->data ? (const char *)buffer->data : "";
}

void sa_buffer_free(sa_buffer *buffer)
{
    sa_free(buffer->data);
    *buffer = (sa_buffer){0};
}
