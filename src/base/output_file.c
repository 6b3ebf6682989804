#include "base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"

enum { MAX_LINKS = 40 };

typedef struct output {
    char path[PATH_MAX]; // With links followed, unless it is written in place.
    bool exists, in_place;
    struct stat status;
    int descriptor;           // Of the temporary file, or -1.
    char temporary[PATH_MAX]; // Its name, or "" while it has none.
} output;

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

// `name` as seen from the folder that holds `path`.
static int beside(const char *path, const char *name, char out[PATH_MAX])
{
    char joined[PATH_MAX];
    int kept = *name == '/' ? 0 : folder_length(path);
    if (snprintf(joined, sizeof joined, "%.*s%s", kept, path, name) >= PATH_MAX)
        return ENAMETOOLONG;
    memcpy(out, joined, strlen(joined) + 1);
    return 0;
}

// A link in /proc, as behind /dev/stdout, stands for an open file rather than for a name.
static bool names_open_file(const char *link)
{
    char folder[PATH_MAX];
    struct statfs system;
    return beside(link, ".", folder) == 0 && statfs(folder, &system) == 0 &&
           system.f_type == PROC_SUPER_MAGIC;
}

static int follow_links(output *self)
{
    for (int hops = 0; hops < MAX_LINKS; hops++) {
        char target[PATH_MAX];
        ssize_t length = readlink(self->path, target, sizeof target - 1);
        if (length < 0)
            return 0;
        if (names_open_file(self->path)) {
            self->in_place = true;
            return 0;
        }
        target[length] = '\0';
        int error = beside(self->path, target, self->path);
        if (error)
            return error;
    }
    return ELOOP;
}

static int resolve(const char *path, output *self)
{
    *self = (output){.descriptor = -1};
    self->exists = stat(path, &self->status) == 0;
    if (!self->exists && errno != ENOENT)
        return errno;
    if (self->exists && S_ISDIR(self->status.st_mode))
        return EISDIR;
    self->in_place = self->exists && !S_ISREG(self->status.st_mode);
    int error = beside("", path, self->path);
    if (!error)
        error = follow_links(self);
    // A rename asks only the folder's permission, and would replace a read-only file.
    if (!error && self->exists && !self->in_place &&
        faccessat(AT_FDCWD, self->path, W_OK, AT_EACCESS) != 0)
        return errno;
    return error;
}

static int write_all(int descriptor, const uint8_t *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, data + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

// One of our own descriptors is shared, not opened again, so that its position moves on.
static int open_in_place(const output *self)
{
    char *end;
    struct stat status;
    long number = strtol(self->path + folder_length(self->path), &end, 10);
    if (!*end && names_open_file(self->path) && fstat((int)number, &status) == 0 &&
        same_file(&status, &self->status)) {
        fflush(stdout);
        return fcntl((int)number, F_DUPFD_CLOEXEC, 0);
    }
    for (int waited = 0;; waited += 10) {
        int descriptor = open(self->path, O_WRONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
        if (descriptor >= 0)
            fcntl(descriptor, F_SETFL, O_APPEND);
        if (descriptor >= 0 || errno != ENXIO || !S_ISFIFO(self->status.st_mode) ||
            waited >= SA_PIPE_PATIENCE_MILLISECONDS)
            return descriptor;
        sa_sleep(10 * SA_MILLISECOND);
    }
}

static int write_in_place(const output *self, const void *data, size_t size)
{
    int descriptor = open_in_place(self);
    if (descriptor < 0)
        return errno == ENXIO && S_ISFIFO(self->status.st_mode) ? SA_FILE_IDLE_PIPE : errno;
    int error = write_all(descriptor, data, size);
    return close(descriptor) != 0 && !error ? errno : error;
}

static int make_folders_above(char *path)
{
    int error = 0;
    for (char *slash = strchr(path + 1, '/'); slash && !error; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (access(path, F_OK) != 0 && mkdir(path, 0777) != 0 && errno != EEXIST)
            error = errno;
        *slash = '/';
    }
    return error;
}

typedef struct descriptor_link {
    char path[32];
} descriptor_link;

static descriptor_link link_of(int descriptor)
{
    descriptor_link link;
    snprintf(link.path, sizeof link.path, "/proc/self/fd/%d", descriptor);
    return link;
}

static mode_t first_mode(const output *self)
{
    return self->exists ? 0600 : 0666;
}

// Gives the temporary file a name, and creates it if it is not open yet. It lies beside the
// output, since a rename is atomic only within one file system.
static int name_temporary(output *self)
{
    static atomic_uint serial;
    for (;;) {
        char name[64];
        snprintf(name, sizeof name, ".softacl-%d-%u.part", getpid(), atomic_fetch_add(&serial, 1));
        int error = beside(self->path, name, self->temporary);
        if (!error && self->descriptor >= 0)
            error = linkat(AT_FDCWD, link_of(self->descriptor).path, AT_FDCWD, self->temporary,
                           AT_SYMLINK_FOLLOW)
                        ? errno
                        : 0;
        else if (!error &&
                 (self->descriptor = open(self->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                          first_mode(self))) < 0)
            error = errno;
        if (error)
            self->temporary[0] = '\0';
        if (error != EEXIST)
            return error;
    }
}

// A file without a name vanishes even if the process is killed. Not every file system has those.
static int create_temporary(output *self)
{
    char folder[PATH_MAX];
    int error = make_folders_above(self->path);
    if (error)
        return error;
    if (beside(self->path, ".", folder) == 0 && access("/proc/self/fd", X_OK) == 0)
        self->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, first_mode(self));
    return self->descriptor >= 0 ? 0 : name_temporary(self);
}

// Only the superuser may keep another user's ownership. If the group cannot be kept, its
// permissions are dropped.
static int keep_permissions(const output *self)
{
    static const char acl_name[] = "system.posix_acl_access";
    mode_t mode = self->status.st_mode & 0777;
    if (fchown(self->descriptor, self->status.st_uid, self->status.st_gid) != 0 &&
        fchown(self->descriptor, (uid_t)-1, self->status.st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG;
    char acl[1024];
    ssize_t size = getxattr(self->path, acl_name, acl, sizeof acl);
    if (size > 0 && fsetxattr(self->descriptor, acl_name, acl, (size_t)size, 0) != 0)
        return errno;
    // File systems without permissions refuse this, which does no harm.
    return fchmod(self->descriptor, mode) == 0 || errno == EPERM ? 0 : errno;
}

static int write_temporary(output *self, const void *data, size_t size)
{
    int error = create_temporary(self);
    if (!error)
        error = write_all(self->descriptor, data, size);
    if (!error && self->exists)
        error = keep_permissions(self);
    return error || fsync(self->descriptor) == 0 ? error : errno;
}

static int commit(output *self)
{
    int error = self->temporary[0] ? 0 : name_temporary(self);
    if (error || rename(self->temporary, self->path) != 0)
        return error ? error : errno;
    self->temporary[0] = '\0';
    return 0;
}

static int replace_files(output *outputs, size_t count, const void *data, size_t size,
                         size_t *out_failed)
{
    int error = 0;
    for (size_t i = 0; i < count && !error; i++)
        if (!outputs[i].in_place)
            error = write_temporary(&outputs[ *out_failed = i], data, size);
    for (size_t i = 0; i < count && !error; i++)
        if (!outputs[i].in_place)
            error = commit(&outputs[ *out_failed = i]);
    for (output *each = outputs; each < outputs + count; each++) {
        if (each->temporary[0])
            unlink(each->temporary);
        if (each->descriptor >= 0)
            close(each->descriptor);
    }
    return error;
}

// A limit on file sizes is reported by EFBIG, so the signal that comes with it is discarded.
static int replace_without_signals(output *outputs, size_t count, const void *data, size_t size,
                                   size_t *out_failed)
{
    sigset_t signals, before;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    int error = replace_files(outputs, count, data, size, out_failed);
    sigemptyset(&signals);
    sigaddset(&signals, SIGXFSZ);
    if (error == EFBIG)
        sigtimedwait(&signals, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

int sa_files_write(const char *const *paths, size_t count, const void *data, size_t size,
                   size_t *out_failed)
{
    output outputs[SA_MAX_COPIES];
    int error = 0;
    for (size_t i = 0; i < count && !error; i++)
        error = resolve(paths[i], &outputs[ *out_failed = i]);
    for (size_t i = 0; i < count && !error; i++)
        if (outputs[i].in_place)
            error = write_in_place(&outputs[ *out_failed = i], data, size);
    return error ? error : replace_without_signals(outputs, count, data, size, out_failed);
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

bool sa_file_identify(const char *path, sa_file_id *out_id)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    *out_id = (sa_file_id){status.st_dev, status.st_ino};
    return true;
}

// Folders that are missing will be made, so "new/../x" is going to be "x".
bool sa_output_identify(const char *path, sa_file_id *out_id)
{
    char rest[PATH_MAX], reached[2 * PATH_MAX] = "";
    size_t length = *path == '/', missing = 0;
    reached[0] = *path == '/' ? '/' : '\0';
    snprintf(rest, sizeof rest, "%s", path);
    for (char *next = rest, *part; (part = strsep(&next, "/"));) {
        if (!*part || strcmp(part, ".") == 0)
            continue;
        if (missing > 0) {
            missing += strcmp(part, "..") == 0 ? (size_t)-1 : 1;
            continue;
        }
        size_t added = (size_t)sprintf(reached + length, "%s%s", part, next ? "/" : "");
        missing = access(reached, F_OK) != 0;
        length += missing ? 0 : added;
        reached[length] = '\0';
    }
    return missing == 0 && sa_file_identify(reached, out_id);
}

bool sa_file_would_replace(const char *output_path, const char *input)
{
    sa_file_id written, read;
    return sa_output_identify(output_path, &written) && sa_file_identify(input, &read) &&
           written.device == read.device && written.inode == read.inode;
}
