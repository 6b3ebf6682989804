// The latest packets of a stream, from a key frame on, so that they can be decoded again. Start
// from zeros. A stream whose key frames are more than 32 MiB apart has no history.
#pragma once

#include "base/buffer.h"

typedef struct sa_packet_history {
    sa_buffer older, newer; // Each starts at a key frame, or at the start of the stream.
    size_t newer_count;
    unsigned replays; // Since the latest key frame.
} sa_packet_history;

void sa_packets_append(sa_packet_history *self, int64_t number, const uint8_t *data, size_t size,
                       bool key_frame);

// Each replay costs a group of pictures, so only a few are granted in each.
bool sa_packets_grant_replay(sa_packet_history *self);
typedef void sa_packet_visitor(void *context, int64_t number, const uint8_t *data, size_t size);
void sa_packets_replay(const sa_packet_history *self, sa_packet_visitor *visit, void *context);

void sa_packets_clear(sa_packet_history *self);
