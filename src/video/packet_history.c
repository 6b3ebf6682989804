#include "video/packet_history.h"

#include <string.h>

// No picture is reordered by more than RECENT packets.
enum { MOST_BYTES = 32 << 20, RECENT = 32, MOST_REPLAYS = 8 };

typedef struct record {
    int64_t number;
    size_t size;
} record;

void sa_packets_append(sa_packet_history *self, int64_t number, const uint8_t *data, size_t size,
                       bool key_frame)
{
    if (key_frame && (self->newer_count >= RECENT || self->newer.failed)) {
        sa_buffer_free(&self->older);
        *self = (sa_packet_history){.older = self->newer};
    }
    self->replays = key_frame ? 0 : self->replays;
    self->newer.failed |= size + sizeof(record) + self->newer.size > MOST_BYTES;
    sa_buffer_append(&self->newer, &(record){number, size}, sizeof(record));
    sa_buffer_append(&self->newer, data, size);
    self->newer_count++;
}

bool sa_packets_grant_replay(sa_packet_history *self)
{
    return !self->newer.failed && self->replays++ < MOST_REPLAYS;
}

static void visit_records(const sa_buffer *records, sa_packet_visitor *visit, void *context)
{
    record head;
    for (size_t at = 0; at < records->size; at += sizeof head + head.size) {
        memcpy(&head, records->data + at, sizeof head);
        visit(context, head.number, records->data + at + sizeof head, head.size);
    }
}

void sa_packets_replay(const sa_packet_history *self, sa_packet_visitor *visit, void *context)
{
    if (self->newer_count <= RECENT && !self->older.failed)
        visit_records(&self->older, visit, context);
    visit_records(&self->newer, visit, context);
}

void sa_packets_clear(sa_packet_history *self)
{
    sa_buffer_free(&self->older);
    sa_buffer_free(&self->newer);
    *self = (sa_packet_history){0};
}
