// A stream of H.264 or H.265, which the packet scanner cuts into frames.
#include <stdlib.h>

#include "fuzz.h"
#include "video/annexb.h"

// Returns the number of pictures.
static size_t cut(sa_codec codec, sa_bytes rest)
{
    size_t pictures = 0;
    while (rest.size > 0) {
        const sa_packet_scan scan = sa_scan_packet(codec, rest.data, rest.size);
        assert(scan.size > 0 && scan.size <= rest.size);
        uint8_t *packet = exact_copy((sa_bytes){rest.data, scan.size});
        assert(sa_scan_packet(codec, packet, scan.size).size == scan.size);
        free(packet);
        pictures += scan.kind == SA_PACKET_PICTURE;
        rest = (sa_bytes){rest.data + scan.size, rest.size - scan.size};
    }
    return pictures;
}

bool fuzz(sa_bytes input)
{
    const size_t pictures = cut(SA_H264, input) + cut(SA_H265, input);
    return pictures > 0 || SA_FAIL(false, "it has no picture");
}
