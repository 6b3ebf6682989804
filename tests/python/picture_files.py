"""JPEG and PNG files put together by hand, for what no encoder will write."""

import struct
import zlib

EOI = b"\xff\xd9"
FIRST_SCANS = [(1, 0, 0), (2, 0, 0), (3, 0, 0)]  # All that a progressive file needs.


def segment(marker, data):
    return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data


def flat_jpeg(width, height, scans, frame=0xC0, blocks=0):
    """Three components at full size. Each Huffman table has one code: a 0 bit, for the symbol 0.

    A scan is (component, first coefficient, last), and has a byte for every four `blocks`.
    """
    parts = b"".join(bytes([c, 0x11, 0]) for c in (1, 2, 3))
    file = b"\xff\xd8" + segment(0xDB, b"\0" + b"\1" * 64)
    file += segment(frame, struct.pack(">BHHB", 8, height, width, 3) + parts)
    file += segment(0xC4, b"".join(bytes([kind, 1]) + bytes(16) for kind in (0, 0x10)))
    for component, first, last in scans:
        file += segment(0xDA, bytes([1, component, 0, first, last, 0])) + bytes(blocks // 4)
    return file + EOI


def whole(*components):
    return [(component, 0, 63) for component in components]


def png(width, height, *chunks, bits=8, rgb=False, interlaced=False):
    """A chunk is its kind and its data."""
    header = struct.pack(">IIBBBBB", width, height, bits, 2 * rgb, 0, 0, interlaced)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in [(b"IHDR", header), *chunks, (b"IEND", b"")]
    )


def zeros(width, height):
    """The data chunk of a black picture in 8-bit grey."""
    return b"IDAT", zlib.compress(bytes((width + 1) * height))
