// The lists that atc's flags hold.

#include <string.h>

#include "compiler/conversion.h"

static bool is_space(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static sa_bytes trim(const uint8_t *start, const uint8_t *end)
{
    while (start < end && is_space(*start))
        start++;
    while (start < end && is_space(end[-1]))
        end--;
    return (sa_bytes){start, (size_t)(end - start)};
}

bool sa_list_next(sa_bytes *rest, char separator, sa_bytes *out_item)
{
    const uint8_t *end = rest->data + rest->size;
    if (trim(rest->data, end).size == 0)
        return false;
    const uint8_t *stop = memchr(rest->data, separator, rest->size);
    *out_item = trim(rest->data, stop ? stop : end);
    *rest = trim(stop ? stop + 1 : end, end);
    return true;
}

size_t sa_list_count(sa_bytes list, char separator)
{
    size_t count = 0;
    for (sa_bytes item; sa_list_next(&list, separator, &item);)
        count++;
    return count;
}

bool sa_split_last(sa_bytes text, char separator, sa_bytes *out_before, sa_bytes *out_after)
{
    const uint8_t *at = memrchr(text.data, separator, text.size);
    if (!at)
        return false;
    *out_before = trim(text.data, at);
    *out_after = trim(at + 1, text.data + text.size);
    return true;
}
