// Writing files, whole or not at all. Results are those of base/file.h.
#pragma once

#include <stdbool.h>

#include "acl/acl_base.h"
#include "base/buffer.h"
#include "base/file.h"

// Creates or replaces the file, and any folders above it that are missing. If it fails or is
// interrupted, an earlier file of that name stays as it was. As with cp, a symbolic link is
// followed, a file keeps its permissions, and a device or a pipe is written to.
int sa_file_write(const char *path, const void *data, size_t size);

// The same for up to SA_MAX_COPIES names, none of which changes until all the copies are on disk.
// `*out_failed` says which name a failure is about.
enum { SA_MAX_COPIES = 2 };
int sa_files_write(const char *const *paths, size_t count, const void *data, size_t size,
                   size_t *out_failed);

// sa_file_write for a buffer, which it frees. This one reports: it fails with a message and
// ACL_ERROR_WRITE_FILE, also if the buffer has run out of memory.
aclError sa_file_save(const char *path, sa_buffer *content);

typedef struct sa_file_id {
    uint64_t device, inode;
} sa_file_id;

// Both return false if there is no such regular file: the one that `path` names, or the one that
// writing to it would replace.
bool sa_file_identify(const char *path, sa_file_id *out_id);
bool sa_output_identify(const char *path, sa_file_id *out_id);

// Whether writing `output` would replace the file `input`, under whatever names.
bool sa_file_would_replace(const char *output, const char *input);
