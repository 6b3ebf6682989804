#include "base/encoding.h"

#include <iconv.h>
#include <string.h>

#include "base/error.h"

static bool starts_with(const void *bytes, size_t size, const char *mark, size_t mark_size)
{
    return size >= mark_size && memcmp(bytes, mark, mark_size) == 0;
}

sa_byte_order_mark sa_text_mark(const void *bytes, size_t size)
{
    if (starts_with(bytes, size, "\xFF\xFE", 2) || starts_with(bytes, size, "\xFE\xFF", 2))
        return SA_UTF16_MARK;
    return starts_with(bytes, size, "\xEF\xBB\xBF", 3) ? SA_UTF8_MARK : SA_NO_MARK;
}

static aclError decode_utf16(const void *bytes, size_t size, sa_buffer *text)
{
    size_t room = size / 2 * 3;
    char *in = (char *)bytes, *out = (char *)sa_buffer_extend(text, room);
    iconv_t converter = out ? iconv_open("UTF-8", "UTF-16") : (iconv_t)-1;
    if (converter == (iconv_t)-1)
        return SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is no memory or no converter for UTF-16 text");
    iconv(converter, &in, &size, &out, &room);
    iconv_close(converter);
    text->size -= room;
    *out = '\0';
    if (size > 0)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "the file starts as UTF-16 but is not, at byte %td; save it as UTF-8",
                       in - (const char *)bytes);
    return ACL_SUCCESS;
}

aclError sa_text_decode(const void *bytes, size_t size, sa_buffer *out_text)
{
    if (starts_with(bytes, size, "\xFF\xFE\0\0", 4) || starts_with(bytes, size, "\0\0\xFE\xFF", 4))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "the file is UTF-32; save it as UTF-8");
    sa_byte_order_mark mark = sa_text_mark(bytes, size);
    if (mark == SA_UTF16_MARK)
        return decode_utf16(bytes, size, out_text);
    size_t skipped = mark == SA_UTF8_MARK ? 3 : 0;
    sa_buffer_append(out_text, size ? (const char *)bytes + skipped : "", size - skipped);
    return out_text->failed ? SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is no memory for the text")
                            : ACL_SUCCESS;
}
