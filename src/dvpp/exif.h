// The one fact that we need from EXIF.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Sets `*orientation` if the content of this APP1 segment is EXIF that states a valid one.
void sa_exif_orientation(const uint8_t *segment, size_t size, unsigned *orientation);
