// Picture files as people have them, for our tools: none of the chip's limits apply.
#pragma once

#include "image/codec.h"

enum { SA_IMAGE_FILE_MAX_PIXELS = 1 << 28 };

// Whether the bytes start as a JPEG or a PNG does.
SA_TOOL_API bool sa_image_file_recognise(const uint8_t *file, size_t size);

// Decodes untrusted bytes to packed RGB_888, turned upright as its metadata says, and drops any
// alpha. It fails as the decoders do. After a success, free `out_image->data` with sa_free.
SA_TOOL_API aclError sa_image_file_decode(const uint8_t *file, size_t size, sa_image *out_image);
