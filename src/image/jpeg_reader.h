// Opens a JPEG file with libjpeg, refuses what a chip refuses, and explains damage.
#pragma once

#include "image/codec.h"
#include "image/jpeg_errors.h"

typedef struct sa_jpeg_reader {
    struct jpeg_decompress_struct jpeg;
    sa_jpeg_errors errors;
    const uint8_t *file;
    size_t size;
    bool beyond_chip;  // The chip's limits do not apply, and `info` has only the orientation.
    sa_file_info info; // Its size is that of the upright picture.
    bool has_exif;
    unsigned exif_orientation, xmp_orientation;
    bool ran_out; // The file has no end marker.
} sa_jpeg_reader;

// It may be left by a jump at any call of libjpeg, so it takes its memory from libjpeg's pools.
typedef aclError sa_jpeg_work(sa_jpeg_reader *reader, void *context);

// Reads and checks the header, calls `work`, and releases the reader.
aclError sa_jpeg_read(const uint8_t *file, size_t size, sa_jpeg_work *work, void *context);
// The same for any file that libjpeg can decode.
aclError sa_jpeg_read_any(const uint8_t *file, size_t size, sa_jpeg_work *work, void *context);

// For `work`, in place of jpeg_start_decompress. It also refuses a file that is too short for its
// picture, has too many scans, or has none for some component.
aclError sa_jpeg_start(sa_jpeg_reader *reader);
