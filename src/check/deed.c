// Collects what a call or task touches, and passes it to the judges.
#include "check/deed.h"

#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/object.h"
#include "base/resource.h"
#include "check/timeline.h"

// A touch in more pieces than this is left out: a missed finding is better than a stalled program.
enum { MAX_PIECES = 1 << 20 };

static void *make_room(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    void *grown = sa_grow(items, capacity, needed, item_size);
    if (!grown)
        sa_journal_give_up();
    return grown ? grown : items;
}

#define APPEND(list, ...)                                                                      \
    do {                                                                                       \
        (list).items =                                                                         \
            make_room((list).items, &(list).capacity, (list).count + 1, sizeof *(list).items); \
        if ((list).items && (list).count < (list).capacity)                                    \
            (list).items[(list).count++] = __VA_ARGS__;                                        \
    } while (0)

void sa_deed_judge(sa_deed *deed)
{
    bool uncertain = deed->queued && sa_order_enter(deed);
    sa_order_judge(deed);
    sa_contents_judge(deed, uncertain);
    sa_pictures_judge(deed, uncertain);
    sa_overlap_judge(deed);
}

static void judge_deed(sa_entry *entry, bool complete)
{
    sa_deed *deed = (sa_deed *)entry;
    if (!complete) {
        // What it writes will never be known, so nothing may be called unwritten any more.
        sa_order_enter(deed);
        sa_contents_assume_written();
    } else if (!sa_postpone(deed)) {
        sa_deed_judge(deed);
        if (deed->sets)
            sa_postponed_resume();
    }
}

static void finalize_deed(sa_entry *entry)
{
    sa_deed *deed = (sa_deed *)entry;
    sa_release(deed->waits_for);
    sa_release(deed->sets);
    sa_free(deed->arguments.items);
    sa_free(deed->pieces.items);
    sa_free(deed->excused.items);
    sa_free(deed->rows.items);
    sa_free(deed->pictures.items);
}

sa_deed *sa_deed_new(void)
{
    sa_deed *deed = sa_entry_new(sizeof *deed, judge_deed);
    if (deed) {
        deed->entry.finalize = finalize_deed;
        deed->inside_callback = sa_order_current_callback();
    }
    return deed;
}

// Touches of one argument follow each other, as a scatter's rows do.
static size_t argument_of(sa_deed *deed, const sa_touch *touch)
{
    sa_argument argument = {.use = touch->use};
    snprintf(argument.name, sizeof argument.name, "%s", touch->name);
    const sa_argument *last =
        deed->arguments.count ? &deed->arguments.items[deed->arguments.count - 1] : NULL;
    if (!last || last->use != argument.use || strcmp(last->name, argument.name) != 0)
        APPEND(deed->arguments, argument);
    return deed->arguments.count - 1;
}

static void drop_dimension(sa_touch *touch, size_t index)
{
    touch->rank--;
    touch->counts[index] = touch->counts[touch->rank];
    touch->strides[index] = touch->strides[touch->rank];
}

// Folds into the run each dimension whose repeats leave no gap, in whatever order they come.
static void fold_dimensions(sa_touch *touch)
{
    for (size_t i = 0; i < touch->rank;) {
        if (touch->counts[i] > 1 && touch->strides[i] > touch->size) {
            i++;
            continue;
        }
        touch->size += (touch->counts[i] - 1) * touch->strides[i];
        drop_dimension(touch, i);
        i = 0;
    }
}

// Capped just above MAX_PIECES.
static size_t count_pieces(const sa_touch *touch)
{
    size_t count = touch->size > 0;
    for (size_t i = 0; i < touch->rank; i++)
        count = sa_min(count * sa_min(touch->counts[i], MAX_PIECES + 1), MAX_PIECES + 1);
    return count;
}

static void add_pieces(sa_deed *deed, const sa_touch *touch, size_t count)
{
    size_t argument = argument_of(deed, touch);
    for (size_t piece = 0; piece < count; piece++) {
        uintptr_t start = (uintptr_t)touch->address;
        for (size_t i = 0, rest = piece; i < touch->rank; rest /= touch->counts[i++])
            start += rest % touch->counts[i] * touch->strides[i];
        APPEND(deed->pieces, (sa_piece){{start, start + touch->size}, argument});
    }
}

static void excuse_extent(sa_deed *deed, const sa_touch *touch)
{
    size_t extent = touch->size;
    for (size_t i = 0; i < touch->rank; i++)
        extent += (touch->counts[i] - 1) * touch->strides[i];
    sa_deed_excuse(deed, touch->address, extent);
}

void sa_deed_touch(sa_deed *deed, const sa_touch *touch)
{
    if (!deed || count_pieces(touch) == 0)
        return;
    sa_touch folded = *touch;
    fold_dimensions(&folded);
    size_t count = count_pieces(&folded);
    if (deed->pieces.count + count <= MAX_PIECES)
        add_pieces(deed, &folded, count);
    else if (touch->use == SA_USE_WRITE)
        excuse_extent(deed, &folded);
}

void sa_deed_touch_run(sa_deed *deed, const char *name, sa_use use, const void *address,
                       size_t size)
{
    if (deed)
        sa_deed_touch(deed,
                      &(sa_touch){.name = name, .use = use, .address = address, .size = size});
}

void sa_deed_copy(sa_deed *deed, const sa_touch *dst, const sa_touch *src)
{
    if (!deed)
        return;
    size_t count = count_pieces(dst);
    if (count > MAX_PIECES) {
        excuse_extent(deed, dst);
        return;
    }
    deed->is_copy = true;
    add_pieces(deed, dst, count);
    add_pieces(deed, src, count);
}

void sa_deed_excuse(sa_deed *deed, const void *address, size_t size)
{
    if (deed)
        APPEND(deed->excused, (sa_region){(uintptr_t)address, (uintptr_t)address + size});
}

void sa_deed_scatter_row(sa_deed *deed, size_t row, int64_t batch, int64_t start, int64_t length)
{
    if (deed)
        APPEND(deed->rows, (sa_scatter_row){row, batch, start, length});
}

static void add_picture(sa_deed *deed, const sa_picture_use *picture, bool written)
{
    if (!deed || picture->size == 0)
        return;
    sa_picture_note note = {.use = *picture, .written = written};
    snprintf(note.name, sizeof note.name, "%s", picture->name);
    sa_fingerprint_take(picture->data, picture->size, &note.fingerprint);
    note.use.name = NULL;
    note.use.data = NULL;
    APPEND(deed->pictures, note);
}

void sa_deed_writes_picture(sa_deed *deed, const sa_picture_use *picture)
{
    add_picture(deed, picture, true);
}

void sa_deed_reads_picture(sa_deed *deed, const sa_picture_use *picture)
{
    add_picture(deed, picture, false);
}

void sa_deed_waits_for(sa_deed *deed, sa_sync_point *mark)
{
    if (deed)
        deed->waits_for = sa_retain(mark);
}

void sa_deed_sets(sa_deed *deed, sa_sync_point *mark)
{
    if (deed)
        deed->sets = sa_retain(mark);
}

void sa_deed_blocks_on_callback(sa_deed *deed)
{
    if (deed)
        deed->blocks_on_callback = true;
}

void sa_deed_done(sa_deed *deed)
{
    sa_journal_post((sa_entry *)deed);
}

void sa_deed_discard(sa_deed *deed)
{
    sa_entry_free((sa_entry *)deed);
}

void sa_deed_queued(sa_deed *deed, sa_position position, bool unsettled)
{
    if (!deed)
        return;
    deed->queued = true;
    deed->position = position;
    deed->entry.unsettled = unsettled;
    if (deed->sets)
        deed->sets->position = position;
    sa_journal_post(&deed->entry);
}

void sa_deed_settle(sa_deed *deed)
{
    if (deed)
        sa_journal_settle(&deed->entry);
}

void sa_check_object(const char *name, sa_use use, const void *handle)
{
    sa_deed *deed = sa_deed_new();
    sa_deed_touch_run(deed, name, use, handle, 1);
    sa_deed_done(deed);
}
