// Files. These functions report nothing: they return 0 or an errno value for
// sa_file_problem, since only the caller knows the argument's name and the status code.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "acl/acl_base.h"
#include "base/buffer.h"

// Reads a regular file of at most `limit` bytes (EFBIG otherwise). The caller frees `*out_data`
// with sa_free; a zero byte follows its `*out_size` bytes.
SA_PRIVATE int sa_file_read(const char *path, size_t limit, uint8_t **out_data, size_t *out_size);

// For reading parts of a regular file. After a success, the caller closes the descriptor.
int sa_file_open(const char *path, int *out_descriptor, size_t *out_size);
int sa_file_read_at(int descriptor, size_t offset, uint8_t *out, size_t size);

// Creates or replaces the file, and any folders above it that are missing. If it fails or is
// interrupted, an earlier file of that name stays as it was.
int sa_file_write(const char *path, const void *data, size_t size);
// The same for up to SA_MAX_COPIES names, none of which changes until all the copies are on disk.
// `*out_failed` says which name a failure is about.
enum { SA_MAX_COPIES = 2 };
SA_PRIVATE int sa_files_write(const char *const *paths, size_t count, const void *data, size_t size,
                              size_t *out_failed);

// sa_file_write for a buffer, which it frees. This one reports: it fails with a message and
// ACL_ERROR_WRITE_FILE, also if the buffer has run out of memory.
SA_PRIVATE aclError sa_file_save(const char *path, sa_buffer *content);

// Describes a result of the functions above, such as "No such file or directory".
SA_PRIVATE const char *sa_file_problem(int error);
