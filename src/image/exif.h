// A picture's orientation, from its metadata. It is numbered as in EXIF, from 1 (upright) to 8; 0
// is for metadata that states none.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The content of a JPEG's APP1 segment is one or the other, or neither.
bool sa_is_exif(const uint8_t *segment, size_t size);
unsigned sa_exif_orientation(const uint8_t *exif, size_t size);
unsigned sa_xmp_orientation(const uint8_t *xmp, size_t size);

// Looks where Pillow does: in an eXIf chunk, ImageMagick's text chunk, and XMP.
unsigned sa_png_orientation(const uint8_t *file, size_t size);
