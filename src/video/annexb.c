#include "video/annexb.h"

#include <string.h>

typedef struct nal_unit {
    bool is_valid; // Its header is one that the codec's main profiles allow.
    bool is_slice, starts_picture, random_access;
} nal_unit;

static nal_unit read_h264(const uint8_t *unit, size_t size)
{
    const unsigned type = unit[0] & 31;
    const bool is_referenced = unit[0] & 0x60;
    const bool must_be_referenced = type == 5 || type == 7 || type == 8;
    const bool never_referenced = type == 6 || (type >= 9 && type <= 12);
    if (unit[0] & 0x80 || (type != 1 && (type < 5 || type > 21)) ||
        (is_referenced ? never_referenced : must_be_referenced))
        return (nal_unit){0};
    const bool is_slice = type == 1 || type == 5;
    return (nal_unit){true, is_slice, is_slice && size > 1 && unit[1] & 0x80, type == 5};
}

static nal_unit read_h265(const uint8_t *unit, size_t size)
{
    const unsigned type = unit[0] >> 1;
    const bool is_base_layer = size > 1 && !(unit[0] & 1) && unit[1] >= 1 && unit[1] <= 7;
    if (!is_base_layer || type > 40)
        return (nal_unit){0};
    const bool is_slice = type < 32;
    return (nal_unit){true, is_slice, is_slice && size > 2 && unit[2] & 0x80,
                      type >= 16 && type <= 23};
}

static nal_unit read_unit(sa_codec codec, const uint8_t *unit, size_t size)
{
    return size == 0 ? (nal_unit){0} : (codec == SA_H264 ? read_h264 : read_h265)(unit, size);
}

// The offset of the next 00 00 01, or `size`.
static size_t find_start_code(const uint8_t *data, size_t from, size_t size)
{
    for (size_t at = from + 2; at < size; at++) {
        const uint8_t *one = memchr(data + at, 1, size - at);
        if (!one)
            break;
        at = (size_t)(one - data);
        if (!one[-1] && !one[-2])
            return at - 2;
    }
    return size;
}

// A length from 256 to 511 looks like a start code, but no valid unit then follows it.
static bool has_length_prefixes(sa_codec codec, const uint8_t *data, size_t size)
{
    const size_t first = find_start_code(data, 0, size < 4 ? size : 4);
    if (size < 5 || (first < 2 && read_unit(codec, data + first + 3, size - first - 3).is_valid &&
                     (first == 1 || !read_unit(codec, data + 4, size - 4).is_slice)))
        return false;
    size_t at = 0;
    while (at < size && size - at > 4) {
        const size_t length =
            (size_t)data[at] << 24 | data[at + 1] << 16 | data[at + 2] << 8 | data[at + 3];
        if (length == 0 || length > size - at - 4 ||
            !read_unit(codec, data + at + 4, length).is_valid)
            return false;
        at += 4 + length;
    }
    return at == size;
}

sa_packet_scan sa_scan_packet(sa_codec codec, const uint8_t *data, size_t size)
{
    sa_packet_scan scan = {SA_PACKET_LENGTH_PREFIXES, size, false};
    if (has_length_prefixes(codec, data, size))
        return scan;
    // Some headers are valid in both codecs, so the majority decides.
    size_t own = 0, foreign = 0, slices_end = 0;
    for (size_t at = find_start_code(data, 0, size), end; at < size; at = end) {
        at += 3;
        end = find_start_code(data, at, size);
        const nal_unit unit = read_unit(codec, data + at, end - at);
        if (unit.starts_picture && slices_end > 0) {
            scan.size = slices_end - !data[slices_end - 1]; // A start code may have a third zero.
            break;
        }
        own += unit.is_valid;
        foreign += read_unit(codec == SA_H264 ? SA_H265 : SA_H264, data + at, end - at).is_valid;
        scan.random_access |= unit.random_access;
        slices_end = unit.is_slice ? end : slices_end;
    }
    scan.kind = foreign > own    ? SA_PACKET_OTHER_CODEC
                : slices_end > 0 ? SA_PACKET_PICTURE
                : own > 0        ? SA_PACKET_NO_SLICE
                                 : SA_PACKET_NO_UNIT;
    return scan;
}
