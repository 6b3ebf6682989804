#include "image/exif.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/resource.h"

enum { ORIENTATION_TAG = 0x0112, LAST_ORIENTATION = 8, ENTRY_BYTES = 12, VALUE_OFFSET = 8 };
enum { TYPE_BYTE = 1, TYPE_LONG = 4, MAX_PROFILE_BYTES = 1 << 20 };

static const char exif_mark[] = "Exif\0";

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

bool sa_is_exif(const uint8_t *segment, size_t size)
{
    return size >= sizeof exif_mark && memcmp(segment, exif_mark, sizeof exif_mark) == 0;
}

unsigned sa_exif_orientation(const uint8_t *exif, size_t size)
{
    for (; sa_is_exif(exif, size); size -= sizeof exif_mark)
        exif += sizeof exif_mark;
    tiff data = {exif, size, size > 0 && exif[0] == 'M'};
    size_t directory = number_at(&data, 4, 4), count = number_at(&data, directory, 2);
    unsigned orientation = 0;
    for (size_t entry = directory + 2; count > 0 && entry < data.size;
         entry += ENTRY_BYTES, count--) {
        size_t type = number_at(&data, entry + 2, 2);
        size_t value = number_at(&data, entry + VALUE_OFFSET,
                                 type == TYPE_LONG   ? 4
                                 : type == TYPE_BYTE ? 1
                                                     : 2);
        if (number_at(&data, entry, 2) == ORIENTATION_TAG)
            orientation = value > 0 && value <= LAST_ORIENTATION ? (unsigned)value : 1;
    }
    return orientation;
}

unsigned sa_xmp_orientation(const uint8_t *xmp, size_t size)
{
    static const char *const forms[] = {"tiff:Orientation=\"", "tiff:Orientation>"};
    for (size_t i = 0; i < SA_COUNT(forms); i++) {
        const uint8_t *found = size > 1 ? memmem(xmp, size - 1, forms[i], strlen(forms[i])) : NULL;
        unsigned digit = found ? found[strlen(forms[i])] - '0' : 0;
        if (digit >= 1 && digit <= LAST_ORIENTATION)
            return digit;
    }
    return 0;
}

// Three lines of heading, and then the bytes in hexadecimal. They are decoded in place.
static unsigned profile_orientation(char *text)
{
    const char *hex = text;
    for (int line = 0; line < 3 && hex; line++)
        hex = (hex = strchr(hex, '\n')) ? hex + 1 : NULL;
    size_t size = 0;
    for (; hex && *(hex += strspn(hex, "\n")) && hex[1]; hex += 2)
        text[size++] = (char)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
    return sa_exif_orientation((uint8_t *)text, size);
}

// `text` follows the keyword of a tEXt, zTXt or iTXt chunk.
static unsigned text_orientation(char chunk, const uint8_t *text, size_t size, bool is_profile)
{
    bool compressed = chunk == 'z' || (chunk == 'i' && size > 0 && text[0]);
    size_t start = chunk == 'z' ? 1 : chunk == 'i' ? 2 : 0;
    for (int names = chunk == 'i' ? 2 : 0; names > 0 && start < size; start++)
        names -= text[start] == 0;
    uLongf length = MAX_PROFILE_BYTES;
    uint8_t *plain = start < size ? sa_calloc(length + 1, 1) : NULL;
    if (!plain)
        return 0;
    if (compressed)
        uncompress(plain, &length, text + start, size - start);
    else
        memcpy(plain, text + start, length = size - start < length ? size - start : length);
    unsigned orientation =
        is_profile ? profile_orientation((char *)plain) : sa_xmp_orientation(plain, length);
    sa_free(plain);
    return orientation;
}

unsigned sa_png_orientation(const uint8_t *file, size_t size)
{
    enum { SIGNATURE_BYTES = 8, CHUNK_OVERHEAD = 12 };
    static const char *const keywords[] = {"Raw profile type exif", "XML:com.adobe.xmp"};
    const tiff png = {file, size, true};
    const uint8_t *chunks[1 + SA_COUNT(keywords)] = {NULL};
    for (size_t at = SIGNATURE_BYTES, length;
         at + CHUNK_OVERHEAD <= size &&
         (length = number_at(&png, at, 4)) <= size - at - CHUNK_OVERHEAD &&
         memcmp(file + at + 4, "IEND", 4) != 0;
         at += CHUNK_OVERHEAD + length) {
        const uint8_t *type = file + at + 4;
        bool is_text =
            !memcmp(type, "tEXt", 4) || !memcmp(type, "zTXt", 4) || !memcmp(type, "iTXt", 4);
        if (memcmp(type, "eXIf", 4) == 0)
            chunks[0] = type;
        for (size_t i = 0; i < SA_COUNT(keywords) && is_text; i++)
            if (length > strlen(keywords[i]) &&
                !memcmp(type + 4, keywords[i], strlen(keywords[i]) + 1))
                chunks[1 + i] = type;
    }
    unsigned orientation = 0;
    for (size_t i = 0; i < SA_COUNT(chunks) && !orientation; i++) {
        if (!chunks[i])
            continue;
        size_t length = number_at(&png, (size_t)(chunks[i] - file) - 4, 4);
        size_t skipped = i ? strlen(keywords[i - 1]) + 1 : 0;
        const uint8_t *content = chunks[i] + 4 + skipped;
        orientation = i ? text_orientation((char)*chunks[i], content, length - skipped, i == 1)
                        : sa_exif_orientation(content, length);
    }
    return orientation;
}
