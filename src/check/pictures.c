// picture-mismatch: a picture that DVPP wrote is read as another.
#include <string.h>

#include "base/resource.h"
#include "check/blocks.h"
#include "check/deed.h"
#include "check/finding.h"

typedef struct known_picture {
    sa_range range;
    sa_picture_note note;
    sa_call written_by;
    bool exposed; // It has been in memory that the program can write unseen.
} known_picture;

static sa_range *pictures;

void sa_pictures_forget(sa_region bytes)
{
    for (sa_range *next;
         (next = sa_range_at_or_above(pictures, bytes.start)) && next->start < bytes.end;) {
        sa_range_remove(&pictures, next);
        sa_free(next);
    }
}

static void remember(known_picture picture, uintptr_t start)
{
    sa_region bytes = {start, start + picture.note.use.size};
    sa_pictures_forget(bytes);
    // Other memory is never seen to go, so its pictures would pile up.
    known_picture *kept = sa_blocks_find((const void *)start) ? sa_malloc(sizeof *kept) : NULL;
    if (!kept)
        return;
    *kept = picture;
    kept->exposed |= !sa_check_guards_memory() || !sa_blocks_find_on_device(start);
    kept->range = (sa_range){.start = bytes.start, .end = bytes.end};
    sa_range_insert(&pictures, &kept->range);
}

// A copy of whole pictures takes them along. One that overlaps its source just forgets them.
static void carry(sa_region dst, sa_region src)
{
    for (sa_range *next = sa_range_at_or_above(pictures, src.start); next && next->end <= src.end;
         next = sa_range_at_or_above(pictures, next->end))
        if (next->start >= src.start && (dst.end <= src.start || src.end <= dst.start))
            remember(*(known_picture *)next, dst.start + (next->start - src.start));
}

static bool has_planes(sa_picture_kind pixels)
{
    return pixels == SA_PICTURE_NV12 || pixels == SA_PICTURE_NV21 ||
           pixels == SA_PICTURE_OTHER_PLANES;
}

// Returns the rule that the reader's format breaks, or NULL.
static const char *format_fault(const sa_picture_use *written, const sa_picture_use *read)
{
    if (read->pixels == SA_PICTURE_GREY && has_planes(written->pixels))
        return NULL; // The first plane is a grey picture.
    if (!read->by_aipp)
        return strcmp(written->format, read->format) == 0
                   ? NULL
                   : "give the input description the format that was written";
    if (read->pixels == written->pixels)
        return NULL;
    if (has_planes(read->pixels) && written->pixels != SA_PICTURE_OTHER_PLANES &&
        has_planes(written->pixels))
        return "U and V change places; set rbuv_swap_switch (aclmdlSetAIPPRbuvSwapSwitch) for "
               "NV21 and clear it for NV12, or have DVPP write the other format";
    return "make AIPP's input_format the format that was written, or convert with VPC first";
}

static size_t up_to_even(size_t length)
{
    return length + length % 2;
}

static void judge_geometry(sa_finding finding, const sa_picture_use *written,
                           const sa_picture_note *reader)
{
    const sa_picture_use *read = &reader->use;
    size_t pixel_bytes = written->pixels == SA_PICTURE_THREE_BYTES  ? 3
                         : written->pixels == SA_PICTURE_FOUR_BYTES ? 4
                                                                    : 1;
    bool same_planes = !has_planes(read->pixels) || read->plane_rows == written->plane_rows;
    if (read->by_aipp && (read->row_bytes != written->row_bytes || !same_planes)) {
        finding.rule = "AIPP knows no stride, so its source size must be the strides, and its "
                       "crop the picture";
        sa_finding_report(
            &finding,
            "%s was written as %zux%zu at stride %zux%zu, and AIPP reads width %zu "
            "and height %zu; set the source width to %zu and its height to %zu, and "
            "crop to %zux%zu",
            reader->name, written->width, written->height, written->row_bytes / pixel_bytes,
            written->plane_rows, read->row_bytes / pixel_bytes, read->plane_rows,
            written->row_bytes / pixel_bytes, written->plane_rows, written->width, written->height);
    } else if (read->row_bytes != written->row_bytes || !same_planes) {
        finding.rule = "give the input description the strides that were written";
        sa_finding_report(&finding, "%s was written at stride %zux%zu, and is read at %zux%zu",
                          reader->name, written->row_bytes, written->plane_rows, read->row_bytes,
                          read->plane_rows);
    } else if (read->width > up_to_even(written->width) ||
               read->height > up_to_even(written->height)) {
        finding.rule = read->by_aipp ? "padding is not picture; crop to the picture's own size"
                                     : "padding is not picture; width and height are the "
                                       "picture's own, and only the strides are rounded up";
        sa_finding_report(&finding,
                          "%s holds a picture of %zux%zu, and is read as %zux%zu, so padding %s "
                          "are taken for picture",
                          reader->name, written->width, written->height, read->width, read->height,
                          read->height > up_to_even(written->height) ? "rows" : "columns");
    }
}

static void judge_reader(const sa_deed *deed, const sa_picture_note *reader)
{
    const known_picture *known =
        (known_picture *)sa_range_find(pictures, (uintptr_t)reader->use.address);
    if (!known || known->range.start != (uintptr_t)reader->use.address ||
        (known->exposed && !sa_fingerprints_match(&known->note.fingerprint, &reader->fingerprint)))
        return;
    const sa_picture_use *written = &known->note.use;
    sa_finding finding = {.kind = SA_PICTURE_MISMATCH,
                          .call = deed->entry.call,
                          .rule = format_fault(written, &reader->use),
                          .other = known->written_by,
                          .other_role = "written",
                          .address = reader->use.address};
    if (finding.rule)
        sa_finding_report(&finding, "%s was written as %s, and %s reads it as %s", reader->name,
                          written->format, reader->use.by_aipp ? "AIPP" : "this call",
                          reader->use.format);
    else
        judge_geometry(finding, written, reader);
}

void sa_pictures_judge(const sa_deed *deed, bool uncertain)
{
    for (size_t i = 0; i < deed->pictures.count && !uncertain; i++)
        if (!deed->pictures.items[i].written)
            judge_reader(deed, &deed->pictures.items[i]);

    for (size_t i = 0; i < deed->pieces.count && pictures; i++) {
        const sa_piece *piece = &deed->pieces.items[i];
        if (deed->arguments.items[piece->argument].use != SA_USE_WRITE)
            continue;
        sa_pictures_forget(piece->bytes);
        if (deed->is_copy && !uncertain)
            carry(piece->bytes, piece[deed->pieces.count / 2].bytes);
    }

    for (size_t i = 0; i < deed->pictures.count; i++) {
        const sa_picture_note *note = &deed->pictures.items[i];
        if (note->written)
            remember((known_picture){.note = *note, .written_by = deed->entry.call},
                     (uintptr_t)note->use.address);
    }
}
