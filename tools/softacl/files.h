// The files that people name on the command line. Messages start with the file's name.
#pragma once

#include "options.h"

typedef enum cli_input_kind { CLI_RAW, CLI_ARRAY, CLI_PICTURE } cli_input_kind;

typedef struct cli_input {
    const char *path;
    cli_input_kind kind;
    uint8_t *data; // Raw bytes, an array's elements in row-major order, or RGB pixels.
    size_t size;
    sa_npy array;     // Its type and shape.
    sa_image picture; // It points into `data`.
} cli_input;

#define CLI_MAX_INPUT_BYTES ((size_t)4 << 30)

// Tells the kind by the content. Free it even after a failure.
aclError cli_input_load(const char *path, cli_input *out_input);
void cli_input_free(cli_input *input);
// Frees the data, and takes over these.
void cli_input_replace(cli_input *input, cli_input_kind kind, uint8_t *data, size_t size);

static inline sa_aipp_xy cli_picture_size(const sa_image *picture)
{
    return (sa_aipp_xy){(int32_t)picture->width, (int32_t)picture->height};
}

// Free `*out_data` with sa_free.
aclError cli_read_file(const char *path, size_t limit, uint8_t **out_data, size_t *out_size);
// In a dynamic config of `softacl config`, these comments hold the settings as a static block.
#define CLI_SETTINGS_MARK "#softacl: "
// It reads those settings in place of their dynamic block, and prints the parser's warnings.
aclError cli_read_config(const char *path, sa_aipp_config *out_config);
aclError cli_describe_model(const char *path, sa_signature **out_signature);

// `extensions` has a dot before each, as in ".jpg.png". Letter case does not count.
bool cli_has_extension(const char *path, const char *extensions);
bool cli_is_folder(const char *path);
// Refuses an output that is the file `input`, which may be NULL.
aclError cli_check_distinct(const char *output, const char *input);
aclError cli_refuse_replacing(const char *output);

// The extensions of what cli_input_load reads.
#define CLI_PICTURE_EXTENSIONS ".jpg.jpeg.png"
#define CLI_CLIP_EXTENSIONS ".h264.264.avc.h265.265.hevc" // Those are for cli_clip_read.
#define CLI_RAW_EXTENSIONS ".bin.raw.yuv.nv12.nv21.rgb.bgr"
// Pictures that it cannot read, and that must not be taken for raw bytes.
#define CLI_FOREIGN_EXTENSIONS ".bmp.gif.webp.tif.tiff.heic.avif.ppm.pgm"
