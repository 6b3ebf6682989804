#include "check/contents.h"

#include "base/resource.h"
#include "check/finding.h"
#include "check/report.h"

static bool knowledge_lost;

void sa_contents_assume_written(void)
{
    knowledge_lost = true;
}

static sa_shadow *tracked_block(const sa_access_set *set, uintptr_t address)
{
    sa_shadow *block = sa_accesses_block(set, address);
    return sa_shadow_tracks_writes(block) ? block : NULL;
}

static bool is_all_written(const sa_shadow *block, sa_range range)
{
    return !block || sa_range_is_empty(sa_shadow_find(block, range, false));
}

typedef struct byte_counts {
    const sa_shadow *block;
    size_t total, unwritten;
    sa_range first_gap;
} byte_counts;

static void count_line(void *context, sa_range run, size_t count, size_t stride)
{
    byte_counts *self = context;
    self->total += count * (run.end - run.start);
    for (size_t i = 0; i < count; i++, run.start += stride, run.end += stride) {
        for (sa_range rest = run, gap;
             !sa_range_is_empty(gap = sa_shadow_find(self->block, rest, false));
             rest.start = gap.end) {
            if (self->unwritten == 0)
                self->first_gap = gap;
            self->unwritten += gap.end - gap.start;
        }
    }
}

// Counts the parts that the model uses, if the input holds images. Returns whether an image that
// has some written bytes lacks others.
static bool count_images(const sa_access_set *set, const sa_named_region *read, byte_counts *found)
{
    byte_counts all = {found->block}, in_use = {found->block};
    SA_EACH_IN (const sa_image_part, part, set->image_parts) {
        if (part->image.start < read->bytes.extent.start ||
            part->image.end > read->bytes.extent.end)
            continue;
        sa_region_visit(&part->bytes, count_line, &all);
        if (!sa_range_is_empty(sa_shadow_find(found->block, part->image, true)))
            sa_region_visit(&part->bytes, count_line, &in_use);
    }
    if (all.total > 0)
        *found = in_use.unwritten > 0 ? in_use : all;
    return in_use.unwritten > 0;
}

static void check_read(const sa_access_set *set, const sa_named_region *read)
{
    byte_counts found = {.block = tracked_block(set, read->bytes.extent.start)};
    if (read->use == SA_USE_READ || is_all_written(found.block, read->bytes.extent))
        return;
    sa_region_visit(&read->bytes, count_line, &found);
    const bool is_input = read->use == SA_USE_MODEL_INPUT;
    const bool spoils_image = is_input && count_images(set, read, &found);
    if (found.unwritten == 0)
        return;
    bool is_note = is_input && !spoils_image && found.unwritten < found.total;
    sa_finding finding = {
        .kind = SA_UNINITIALISED,
        .is_note = is_note,
        .call = set->event.call,
        .block = found.block,
        .rule = is_note ? "that is harmless for a short last batch; otherwise fill the whole input"
                : found.block->had_failed_frame
                    ? "a frame that fails leaves its buffer unwritten; read the picture's RetCode "
                      "in the callback, and use it only if that is 0"
                    : "on a chip, new device memory holds leftovers, not zeros; copy the data "
                      "in first, or clear it with aclrtMemset"};
    sa_finding_report(&finding, "it reads %zu bytes of %s, and nothing has written %zu of them%s",
                      found.total, read->name, found.unwritten,
                      sa_shadow_locate(found.block, found.first_gap).text);
}

// The destination gets the gaps of the source. The two may overlap, so those are listed first.
static void carry(sa_shadow *dst, const sa_shadow *src, const sa_row_copy *copy,
                  const sa_region *written)
{
    sa_range *gaps = NULL, *grown, gap;
    size_t count = 0, capacity = 0;
    for (size_t row = 0; row < copy->height; row++) {
        uintptr_t from = copy->src + row * copy->src_pitch,
                  shift = copy->dst + row * copy->dst_pitch - from;
        for (sa_range rest = {from, from + copy->width};
             !sa_range_is_empty(gap = sa_shadow_find(src, rest, false)); rest.start = gap.end) {
            if (!(grown = sa_grow(gaps, &capacity, count + 1, sizeof gap))) {
                sa_report_give_up();
                break;
            }
            gaps = grown;
            gaps[count++] = (sa_range){gap.start + shift, gap.end + shift};
        }
    }
    sa_shadow_mark_written(dst, written);
    for (size_t i = 0; i < count; i++)
        sa_shadow_set(dst, gaps[i], false);
    sa_free(gaps);
}

void sa_contents_check(const sa_access_set *set, bool uncertain)
{
    if (knowledge_lost)
        return;
    SA_EACH_IN (const sa_named_region, read, set->reads)
        if (!uncertain)
            check_read(set, read);
    const sa_shadow *source =
        set->copy.height && !uncertain ? tracked_block(set, set->copy.src) : NULL;
    sa_shadow *block;
    SA_EACH_IN (const sa_named_region, write, set->writes) {
        if (write->use != SA_USE_WRITE || !(block = tracked_block(set, write->bytes.extent.start)))
            continue;
        if (source)
            carry(block, source, &set->copy, &write->bytes);
        else
            sa_shadow_mark_written(block, &write->bytes);
    }
    SA_EACH_IN (const sa_region, bytes, set->initialised)
        if ((block = tracked_block(set, bytes->extent.start)))
            sa_shadow_mark_written(block, bytes);
    if ((block = tracked_block(set, set->failed_frame.start))) {
        sa_shadow_set(block, set->failed_frame, false);
        block->had_failed_frame = true;
    }
}
