#include "base/lazy_file.h"

#include <errno.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/file.h"
#include "base/resource.h"

enum { READ_AHEAD = 16 << 10 };

struct sa_file_gap {
    size_t start, end;
};

int sa_lazy_open(const char *path, size_t limit, sa_lazy_file *out_file)
{
    *out_file = (sa_lazy_file){0};
    int error = sa_file_open(path, &out_file->descriptor, &out_file->size);
    out_file->is_open = error == 0;
    if (!error && out_file->size > limit)
        error = EFBIG;
    if (!error && !(out_file->data = sa_calloc(out_file->size + 1, 1)))
        error = ENOMEM;
    return out_file->error = error;
}

static void fill(sa_lazy_file *file, size_t start, size_t end)
{
    if (!file->error)
        file->error = sa_file_read_at(file->descriptor, start, file->data + start, end - start);
}

int sa_lazy_reach(sa_lazy_file *file, size_t end)
{
    if (file->reached < sa_min(end, file->size)) {
        size_t start = file->reached;
        file->reached = sa_min(sa_max(end, start + READ_AHEAD), file->size);
        fill(file, start, file->reached);
    }
    return file->error;
}

void sa_lazy_skip_to(sa_lazy_file *file, size_t end)
{
    if (end <= file->reached)
        return;
    struct sa_file_gap *gaps =
        sa_grow(file->gaps, &file->gap_capacity, file->gap_count + 1, sizeof *gaps);
    if (!gaps) {
        file->error = ENOMEM;
        return;
    }
    file->gaps = gaps;
    gaps[file->gap_count++] = (struct sa_file_gap){file->reached, end};
    file->reached = end;
}

int sa_lazy_finish(sa_lazy_file *file)
{
    sa_expect_filling(file->data, file->size);
    for (size_t i = 0; i < file->gap_count; i++)
        fill(file, file->gaps[i].start, file->gaps[i].end);
    file->gap_count = 0;
    return sa_lazy_reach(file, file->size);
}

uint8_t *sa_lazy_close(sa_lazy_file *file)
{
    uint8_t *data = file->data;
    if (file->is_open)
        close(file->descriptor);
    sa_free(file->gaps);
    *file = (sa_lazy_file){0};
    return data;
}
