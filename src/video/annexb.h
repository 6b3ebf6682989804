// Scans H.264 and H.265 byte streams (Annex B of both standards) as far as their NAL unit headers.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/attributes.h"

typedef enum sa_codec { SA_H264, SA_H265 } sa_codec;

static inline const char *sa_codec_name(sa_codec codec)
{
    return codec == SA_H264 ? "H.264" : "H.265";
}

typedef enum sa_packet_kind {
    SA_PACKET_PICTURE,  // It has a slice.
    SA_PACKET_NO_SLICE, // It has only such units as parameter sets, SEI and delimiters.
    SA_PACKET_OTHER_CODEC,
    SA_PACKET_LENGTH_PREFIXES, // As in an MP4 file.
    SA_PACKET_NO_UNIT,
} sa_packet_kind;

typedef struct sa_packet_scan {
    sa_packet_kind kind;
    size_t size; // To the end of the first picture, if a second follows; otherwise all of it.
    bool random_access; // The picture is an IDR picture, or in H.265 any IRAP picture.
} sa_packet_scan;

// It reads no further than the second picture, so it can also cut a whole stream into packets.
SA_TOOL_API sa_packet_scan sa_scan_packet(sa_codec codec, const uint8_t *data, size_t size);
