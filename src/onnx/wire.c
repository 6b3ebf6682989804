#include "onnx/wire.h"

#include <string.h>

enum { VARINT = 0, FIXED64 = 1, DELIMITED = 2, FIXED32 = 5 };

sa_bytes sa_bytes_of(const char *text)
{
    return (sa_bytes){(const uint8_t *)text, strlen(text)};
}

bool sa_bytes_equal(sa_bytes a, sa_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

bool sa_bytes_are(sa_bytes bytes, const char *text)
{
    return sa_bytes_equal(bytes, sa_bytes_of(text));
}

bool sa_bytes_start_with(sa_bytes bytes, const char *text)
{
    size_t length = strlen(text);
    return bytes.size >= length && sa_bytes_are((sa_bytes){bytes.data, length}, text);
}

bool sa_bytes_to_number(sa_bytes digits, int64_t *out_number)
{
    int64_t number = 0;
    for (size_t i = 0; i < digits.size; i++) {
        int digit = digits.data[i] - '0';
        if (digit < 0 || digit > 9 || number > (INT64_MAX - digit) / 10)
            return false;
        number = number * 10 + digit;
    }
    *out_number = number;
    return digits.size > 0;
}

static bool skip(sa_bytes *rest, uint64_t count)
{
    if (count > rest->size)
        return false;
    rest->data += count;
    rest->size -= count;
    return true;
}

bool sa_wire_read_varint(sa_bytes *rest, uint64_t *out_number)
{
    *out_number = 0;
    for (size_t i = 0; i < 10 && i < rest->size; i++) {
        *out_number |= (uint64_t)(rest->data[i] & 0x7F) << 7 * i;
        if (rest->data[i] < 0x80)
            return skip(rest, i + 1);
    }
    return false;
}

static bool read_field(sa_wire *wire)
{
    uint64_t tag, length;
    if (!sa_wire_read_varint(&wire->rest, &tag) || tag >> 3 == 0 || tag > UINT32_MAX)
        return false;
    wire->tag = (uint32_t)tag;
    switch (tag & 7) {
    case VARINT:
        return sa_wire_read_varint(&wire->rest, &wire->number);
    case FIXED64:
        return skip(&wire->rest, 8);
    case FIXED32:
        return skip(&wire->rest, 4);
    case DELIMITED:
        if (!sa_wire_read_varint(&wire->rest, &length))
            return false;
        wire->content = (sa_bytes){wire->rest.data, length};
        return skip(&wire->rest, length);
    default: // Groups, which ONNX does not use.
        return false;
    }
}

bool sa_wire_next(sa_wire *wire)
{
    if (wire->rest.size == 0 || wire->damaged)
        return false;
    sa_bytes before = wire->rest;
    wire->damaged = !read_field(wire);
    wire->whole = (sa_bytes){before.data, before.size - wire->rest.size};
    return !wire->damaged;
}

static sa_wire find_last(sa_bytes message, uint32_t tag)
{
    sa_wire last = {0};
    for (sa_wire wire = {.rest = message}; sa_wire_next(&wire);)
        if (wire.tag == tag)
            last = wire;
    return last;
}

sa_bytes sa_wire_find(sa_bytes message, uint32_t tag)
{
    return find_last(message, tag).content;
}

uint64_t sa_wire_find_number(sa_bytes message, uint32_t tag)
{
    return find_last(message, tag).number;
}

size_t sa_wire_count(sa_bytes message, uint32_t tag)
{
    size_t count = 0;
    for (sa_wire wire = {.rest = message}; sa_wire_next(&wire);)
        count += wire.tag == tag;
    return count;
}

static void put_varint(sa_buffer *out, uint64_t number)
{
    uint8_t bytes[10];
    size_t count = 0;
    for (; number >= 0x80; number >>= 7)
        bytes[count++] = (uint8_t)(number | 0x80);
    bytes[count++] = (uint8_t)number;
    sa_buffer_append(out, bytes, count);
}

void sa_wire_put_number(sa_buffer *out, uint32_t tag, uint64_t number)
{
    put_varint(out, tag);
    put_varint(out, number);
}

void sa_wire_put_bytes(sa_buffer *out, uint32_t tag, sa_bytes content)
{
    sa_wire_put_number(out, tag, content.size);
    sa_buffer_append(out, content.data, content.size);
}

void sa_wire_put_text(sa_buffer *out, uint32_t tag, const char *text)
{
    sa_wire_put_bytes(out, tag, sa_bytes_of(text));
}

void sa_wire_put_field(sa_buffer *out, const sa_wire *wire)
{
    sa_buffer_append(out, wire->whole.data, wire->whole.size);
}

size_t sa_wire_begin(sa_buffer *out, uint32_t tag)
{
    put_varint(out, tag);
    sa_buffer_extend(out, SA_WIRE_LENGTH_BYTES);
    return out->size;
}

void sa_wire_end(sa_buffer *out, size_t begun)
{
    if (out->failed)
        return;
    uint8_t *bytes = out->data + begun - SA_WIRE_LENGTH_BYTES;
    size_t length = out->size - begun;
    for (size_t i = 0; i < SA_WIRE_LENGTH_BYTES; i++, length >>= 7)
        bytes[i] = (uint8_t)((length & 0x7F) | (i + 1 < SA_WIRE_LENGTH_BYTES ? 0x80 : 0));
}
