// Reading files. These functions report nothing: they return 0 or an errno value for
// sa_file_problem, since only the caller knows the argument's name and the status code.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/attributes.h"

// Results besides errno values.
enum { SA_FILE_NOT_REGULAR = -1, SA_FILE_IDLE_PIPE = -2 };
// How long a named pipe may have no process at its other end.
enum { SA_PIPE_PATIENCE_MILLISECONDS = 3000 };

// Reads a file or a pipe of at most `limit` bytes (EFBIG otherwise). The caller frees `*out_data`
// with sa_free; a zero byte follows its `*out_size` bytes.
int sa_file_read(const char *path, size_t limit, uint8_t **out_data, size_t *out_size);

// For reading parts of a regular file. After a success, the caller closes the descriptor.
int sa_file_open(const char *path, int *out_descriptor, size_t *out_size);
int sa_file_read_at(int descriptor, size_t offset, uint8_t *out, size_t size);

// Describes a result, such as "No such file or directory".
const char *sa_file_problem(int error);
