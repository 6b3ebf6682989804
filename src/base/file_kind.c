#include "base/file_kind.h"

#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "base/arith.h"
#include "base/encoding.h"
#include "base/text.h"

enum { MOST_EXAMINED = 64 << 10 };

#define AT(offset, magic, kind)                \
    {                                          \
        offset, magic, sizeof(magic) - 1, kind \
    }

// Short magic numbers are left out, since raw data can start with any bytes.
static const struct {
    size_t offset;
    const char *magic;
    size_t length;
    const char *kind;
} signatures[] = {
    AT(0, "version https://git-lfs", "a Git LFS pointer; fetch its content with `git lfs pull`"),
    AT(0, "PK\3\4", "a ZIP archive, such as a PyTorch checkpoint or a NumPy .npz"),
    AT(0, "\x80\2\x8A\x0A\x6C\xFC", "a PyTorch checkpoint"),
    AT(0, "\x80\4\x95", "a Python pickle"),
    AT(0, "\x80\5\x95", "a Python pickle"),
    AT(0, "\x1F\x8B\x08", "a gzip archive; unpack it first"),
    AT(0,
       "\xFD"
       "7zXZ",
       "an xz archive; unpack it first"),
    AT(0, "\x28\xB5\x2F\xFD", "a Zstandard archive; unpack it first"),
    AT(0, "7z\xBC\xAF", "a 7-Zip archive; unpack it first"),
    AT(257, "ustar", "a tar archive; unpack it first"),
    AT(0, "\x89HDF", "an HDF5 file"),
    AT(0, "GGUF", "a GGUF file"),
    AT(4, "TFL3", "a TensorFlow Lite model"),
    AT(4, "ORTM", "a model in ONNX Runtime's own format"),
    AT(5, "\0\0\0{\"", "a safetensors file"),
    AT(0, "MATLAB ", "a MATLAB file"),
    AT(0, "\x93NUMPY", "a NumPy array"),
    AT(0, "%PDF", "a PDF document"),
    AT(0,
       "\x7F"
       "ELF",
       "a program"),
    AT(0, "\x89PNG", "a PNG picture"),
    AT(6, "JFIF", "a JPEG picture"),
    AT(6, "Exif", "a JPEG picture"),
    AT(0, "GIF87a", "a GIF picture"),
    AT(0, "GIF89a", "a GIF picture"),
    AT(0, "II*\0\x08", "a TIFF picture"),
    AT(0, "MM\0*\0", "a TIFF picture"),
    AT(8, "WEBP", "a WebP picture"),
    AT(8, "WAVE", "a WAV sound"),
    AT(8, "AVI ", "an AVI video"),
    AT(0, "YUV4MPEG", "a Y4M video"),
    AT(4, "ftyp", "an MP4, HEIC or AVIF file; `ffmpeg -i FILE -c copy OUT.h264` extracts a video"),
    AT(4, "jP  ", "a JPEG 2000 picture"),
    AT(0, "\x76\x2F\x31\x01", "an OpenEXR picture"),
};

static bool is_web_page(const char *text, size_t size)
{
    size_t start = sa_text_mark(text, size) == SA_UTF8_MARK ? 3 : 0;
    while (start < size && text[start] && strchr(" \t\r\n", text[start]))
        start++;
    static const char *const openings[] = {"<!doctype html", "<html", "<head", "<?xml"};
    for (size_t i = 0; i < SA_COUNT(openings); i++)
        if (size - start >= strlen(openings[i]) &&
            strncasecmp(text + start, openings[i], strlen(openings[i])) == 0)
            return true;
    return false;
}

// A BMP's two-letter signature is too common alone, so the file size after it is checked too.
static bool is_bmp(const uint8_t *file, size_t size)
{
    return size > 26 && memcmp(file, "BM", 2) == 0 &&
           (file[2] | file[3] << 8 | file[4] << 16 | (size_t)file[5] << 24) == size;
}

static bool is_netpbm(const char *file, size_t size)
{
    return size > 10 && file[0] == 'P' && (file[1] == '5' || file[1] == '6') && file[2] == '\n' &&
           (file[3] == '#' || (file[3] > '0' && file[3] <= '9'));
}

const char *sa_file_kind(const void *bytes, size_t size)
{
    for (size_t i = 0; i < SA_COUNT(signatures); i++)
        if (size >= signatures[i].offset + signatures[i].length &&
            memcmp((const char *)bytes + signatures[i].offset, signatures[i].magic,
                   signatures[i].length) == 0)
            return signatures[i].kind;
    if (is_web_page(bytes, size))
        return "a web page; download the file itself, not the page about it";
    return is_bmp(bytes, size)      ? "a BMP picture"
           : is_netpbm(bytes, size) ? "a PPM or PGM picture"
                                    : NULL;
}

static bool is_printable(uint32_t code)
{
    return (code >= ' ' && code != 0x7F) || code == '\t' || code == '\n' || code == '\r';
}

// Raw pixels may start like a byte-order mark, so the first characters must be ASCII too.
static bool is_utf16_text(const uint8_t *bytes, size_t size)
{
    size_t high = bytes[0] == 0xFF;
    for (size_t at = 2; at + 1 < sa_min(size, 16); at += 2)
        if (bytes[at + high] != 0 || !is_printable(bytes[at + !high]))
            return false;
    return size >= 4;
}

bool sa_file_is_text(const void *bytes, size_t size)
{
    if (sa_text_mark(bytes, size) == SA_UTF16_MARK)
        return is_utf16_text(bytes, size);
    for (size_t at = 0, length; at < sa_min(size, MOST_EXAMINED); at += length) {
        uint32_t code;
        length = sa_utf8_decode((const char *)bytes + at, size - at, &code);
        if (length == 0 || !is_printable(code))
            return false;
    }
    return size > 0;
}
