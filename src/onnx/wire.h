// The protobuf wire format: a reader that never leaves its bytes, and a writer.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

// A view of bytes that something else owns.
typedef struct sa_bytes {
    const uint8_t *data;
    size_t size;
} sa_bytes;

// The two arguments of a "%.*s".
#define SA_BYTES_TEXT(bytes) (int)(bytes).size, (bytes).data ? (const char *)(bytes).data : ""

sa_bytes sa_bytes_of(const char *text);
bool sa_bytes_equal(sa_bytes a, sa_bytes b);
bool sa_bytes_are(sa_bytes bytes, const char *text);
bool sa_bytes_start_with(sa_bytes bytes, const char *text);
// Reads nothing but decimal digits, to a value of at most INT64_MAX.
bool sa_bytes_to_number(sa_bytes digits, int64_t *out_number);

// A field's number and its kind in one value, so that a field of the wrong kind matches nothing.
#define SA_NUMBER_TAG(field) ((field) << 3)
#define SA_BYTES_TAG(field) ((field) << 3 | 2)

// Walks one message. Start from {.rest = message}.
typedef struct sa_wire {
    sa_bytes rest;
    bool damaged; // The walk ended at something that is not a field.
    // The current field:
    uint32_t tag;
    uint64_t number;  // Of a varint.
    sa_bytes content; // Of a string or a message.
    sa_bytes whole;   // With its tag and length.
} sa_wire;

bool sa_wire_next(sa_wire *wire);
// Takes a number off `rest`, as of a packed list.
bool sa_wire_read_varint(sa_bytes *rest, uint64_t *out_number);

// The value of a single field, which is its last occurrence. If absent, the content's data is
// NULL and the number is 0.
sa_bytes sa_wire_find(sa_bytes message, uint32_t tag);
uint64_t sa_wire_find_number(sa_bytes message, uint32_t tag);
size_t sa_wire_count(sa_bytes message, uint32_t tag);

void sa_wire_put_number(sa_buffer *out, uint32_t tag, uint64_t number);
void sa_wire_put_bytes(sa_buffer *out, uint32_t tag, sa_bytes content);
void sa_wire_put_text(sa_buffer *out, uint32_t tag, const char *text);
// Copies the current field of `wire`.
void sa_wire_put_field(sa_buffer *out, const sa_wire *wire);

// Bracket a field whose length is not yet known. The length always takes SA_WIRE_LENGTH_BYTES, as
// the format allows, so nothing has to move.
enum { SA_WIRE_LENGTH_BYTES = 5 };
size_t sa_wire_begin(sa_buffer *out, uint32_t tag);
void sa_wire_end(sa_buffer *out, size_t begun);
