#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/lazy_file.h"
#include "base/resource.h"

enum { NOT_REGULAR = -1 };

const char *sa_file_problem(int error)
{
    static _Thread_local char text[96];
    return error == NOT_REGULAR ? "Not a regular file" : strerror_r(error, text, sizeof text);
}

static int check_regular(const struct stat *status)
{
    return S_ISREG(status->st_mode) ? 0 : S_ISDIR(status->st_mode) ? EISDIR : NOT_REGULAR;
}

int sa_file_open(const char *path, int *out_descriptor, size_t *out_size)
{
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return errno;
    struct stat status = {0};
    int error = fstat(descriptor, &status) == 0 ? check_regular(&status) : errno;
    if (error)
        close(descriptor);
    *out_descriptor = descriptor;
    *out_size = (size_t)status.st_size;
    return error;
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

int sa_file_read(const char *path, size_t limit, uint8_t **out_data, size_t *out_size)
{
    sa_lazy_file file;
    sa_lazy_open(path, limit, &file);
    int error = sa_lazy_finish(&file);
    if (error) {
        sa_free(sa_lazy_close(&file));
        return error;
    }
    *out_size = file.size;
    *out_data = sa_lazy_close(&file);
    return 0;
}

// A folder that cannot be made shows as a failure to create the file in it.
static void make_folders_above(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

// The draft lies beside `path`, since a rename is atomic only within one file system.
static int create_draft(const char *path, char draft[PATH_MAX])
{
    static atomic_uint serial;
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash - path) + 1 : 0;
    for (;;) {
        if (snprintf(draft, PATH_MAX, "%.*s.softacl-%d-%u.part", folder_length, path, getpid(),
                     atomic_fetch_add(&serial, 1)) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        make_folders_above(draft);
        int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

static int write_durably(int descriptor, const uint8_t *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, data + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return errno;
    }
    return fsync(descriptor) == 0 ? 0 : errno;
}

static int write_draft(const char *path, const void *data, size_t size, char draft[PATH_MAX])
{
    // The rename would put our file in the place of a device or a pipe.
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (exists && check_regular(&existing))
        return check_regular(&existing);
    if (!exists && errno == ENAMETOOLONG)
        return errno;

    int descriptor = create_draft(path, draft);
    if (descriptor < 0)
        return errno;
    int error = write_durably(descriptor, data, size);
    if (close(descriptor) != 0 && !error)
        error = errno;
    if (error)
        unlink(draft);
    return error;
}

int sa_files_write(const char *const *paths, size_t count, const void *data, size_t size,
                   size_t *out_failed)
{
    char drafts[SA_MAX_COPIES][PATH_MAX];
    size_t written = 0, renamed = 0;
    int error = 0;
    while (written < count && !(error = write_draft(paths[written], data, size, drafts[written])))
        written++;
    while (!error && renamed < count &&
           !(error = rename(drafts[renamed], paths[renamed]) ? errno : 0))
        renamed++;
    *out_failed = written < count ? written : renamed;
    for (size_t i = renamed; i < written; i++)
        unlink(drafts[i]);
    return error;
}

int sa_file_write(const char *path, const void *data, size_t size)
{
    size_t failed;
    return sa_files_write(&path, 1, data, size, &failed);
}

aclError sa_file_save(const char *path, sa_buffer *content)
{
    int error = content->failed ? ENOMEM : sa_file_write(path, content->data, content->size);
    sa_buffer_free(content);
    if (error)
        return SA_FAIL(ACL_ERROR_WRITE_FILE, "cannot write \"%s\": %s", path,
                       sa_file_problem(error));
    return ACL_SUCCESS;
}
