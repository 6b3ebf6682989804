#include "dvpp/exif.h"

#include <stdbool.h>
#include <string.h>

enum { ORIENTATION_TAG = 0x0112, LAST_ORIENTATION = 8, ENTRY_BYTES = 12, VALUE_OFFSET = 8 };

typedef struct tiff {
    const uint8_t *bytes;
    size_t size;
    bool big_endian;
} tiff;

// Gives 0 outside the data.
static size_t number_at(const tiff *data, size_t offset, size_t bytes)
{
    size_t number = 0;
    for (size_t i = 0; offset + bytes <= data->size && i < bytes; i++)
        number = number << 8 | data->bytes[offset + (data->big_endian ? i : bytes - 1 - i)];
    return number;
}

void sa_exif_orientation(const uint8_t *segment, size_t size, unsigned *orientation)
{
    static const char mark[] = "Exif\0";
    if (size <= sizeof mark || memcmp(segment, mark, sizeof mark) != 0)
        return;
    tiff data = {segment + sizeof mark, size - sizeof mark, segment[sizeof mark] == 'M'};
    size_t directory = number_at(&data, 4, 4), count = number_at(&data, directory, 2);
    for (size_t entry = directory + 2; count > 0 && entry < data.size; entry += ENTRY_BYTES) {
        size_t value = number_at(&data, entry + VALUE_OFFSET, 2);
        if (number_at(&data, entry, 2) == ORIENTATION_TAG && value > 0 && value <= LAST_ORIENTATION)
            *orientation = (unsigned)value;
        count--;
    }
}
