#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"

const char *sa_file_problem(int error)
{
    static _Thread_local char text[96];
    if (error == SA_FILE_NOT_REGULAR)
        return "Not a regular file";
    if (error == SA_FILE_IDLE_PIPE)
        return "No process has the other end of the pipe open";
    return strerror_r(error, text, sizeof text);
}

static int open_any(const char *path, int *out_descriptor, struct stat *out_status)
{
    // Without O_NONBLOCK, opening a pipe would wait for a writer for ever.
    *out_descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (*out_descriptor < 0)
        return errno;
    int error = fstat(*out_descriptor, out_status) != 0 ? errno
                : S_ISDIR(out_status->st_mode)          ? EISDIR
                                                        : 0;
    if (error)
        close(*out_descriptor);
    return error;
}

int sa_file_open(const char *path, int *out_descriptor, size_t *out_size)
{
    struct stat status = {0};
    int error = open_any(path, out_descriptor, &status);
    *out_size = (size_t)status.st_size;
    if (error || S_ISREG(status.st_mode))
        return error;
    close(*out_descriptor);
    return SA_FILE_NOT_REGULAR;
}

int sa_file_read_at(int descriptor, size_t offset, uint8_t *out, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(descriptor, out + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return got == 0 ? EIO : errno;
    }
    return 0;
}

static int read_regular(int descriptor, size_t size, sa_buffer *content)
{
    uint8_t *data = sa_buffer_extend(content, size);
    return data ? sa_file_read_at(descriptor, 0, data, size) : ENOMEM;
}

// A named pipe reads as empty until a writer opens it, so this waits a short time for one.
static int read_stream(int descriptor, size_t limit, sa_buffer *content)
{
    struct pollfd readable = {descriptor, POLLIN, 0};
    bool idle = poll(&readable, 1, SA_PIPE_PATIENCE_MILLISECONDS) == 0;
    for (uint8_t chunk[16 << 10]; content->size <= limit && !content->failed;) {
        ssize_t got = read(descriptor, chunk, sizeof chunk);
        if (got < 0 && errno != EAGAIN && errno != EINTR)
            return errno;
        if (got == 0 && idle)
            return SA_FILE_IDLE_PIPE;
        idle = false;
        if (got < 0)
            poll(&readable, 1, -1);
        else
            sa_buffer_append(content, chunk, (size_t)got);
        if (got == 0)
            break;
    }
    return content->failed ? ENOMEM : content->size > limit ? EFBIG : 0;
}

int sa_file_read(const char *path, size_t limit, uint8_t **out_data, size_t *out_size)
{
    int descriptor;
    struct stat status = {0};
    int error = open_any(path, &descriptor, &status);
    if (error)
        return error;
    sa_buffer content = {0};
    // Files of /proc state a size of 0, whatever they hold.
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        error = read_stream(descriptor, limit, &content);
    else if ((size_t)status.st_size > limit)
        error = EFBIG;
    else
        error = read_regular(descriptor, (size_t)status.st_size, &content);
    close(descriptor);
    if (error) {
        sa_buffer_free(&content);
        return error;
    }
    *out_data = content.data;
    *out_size = content.size;
    return 0;
}
