#include "check/pictures.h"

#include <string.h>

#include "base/resource.h"
#include "check/finding.h"

typedef struct known_picture {
    sa_range_node node;
    sa_picture_note note;
    sa_call written_by;
    // The picture has been in memory that the program can write without checked mode seeing it.
    bool exposed;
} known_picture;

void sa_pictures_forget(sa_shadow *block, const sa_region *bytes)
{
    SA_EACH_OVERLAP (sa_range_node, picture, block->pictures, bytes->extent) {
        sa_region own = sa_dense_region(picture->range);
        if (sa_range_is_empty(sa_regions_meet(&own, bytes)))
            continue;
        sa_range_remove(&block->pictures, picture);
        sa_free(picture);
    }
}

// Checked mode cannot see memory outside its blocks being freed, so it tracks no pictures there.
static void remember(const sa_access_set *set, const known_picture *picture, uintptr_t start)
{
    sa_shadow *block = sa_accesses_block(set, start);
    if (!block)
        return;
    sa_region bytes = sa_dense_region((sa_range){start, start + picture->note.use.size});
    sa_pictures_forget(block, &bytes);
    known_picture *kept = sa_malloc(sizeof *kept);
    if (!kept)
        return;
    *kept = *picture;
    kept->exposed |= !sa_shadow_tracks_writes(block);
    kept->node.range = bytes.extent;
    sa_range_insert(&block->pictures, &kept->node);
}

// A copy of whole pictures takes them along, unless it overlaps its source.
static void carry(const sa_access_set *set, const sa_row_copy *copy)
{
    const sa_shadow *source = sa_accesses_block(set, copy->src);
    for (size_t row = 0; source && source->pictures && row < copy->height; row++) {
        uintptr_t to = copy->dst + row * copy->dst_pitch, from = copy->src + row * copy->src_pitch;
        sa_range src = {from, from + copy->width};
        SA_EACH_OVERLAP (known_picture, picture, source->pictures, src)
            if (picture->node.range.start >= from && picture->node.range.end <= src.end &&
                (to >= src.end || to + copy->width <= from))
                remember(set, picture, to + (picture->node.range.start - from));
    }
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
        return strcmp(written->format, read->format) == 0 ? NULL
               : read->by_encoder ? "give the channel the PicFormat that was written"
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

static void check_geometry(sa_finding finding, const sa_picture_use *written,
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
        finding.rule = read->by_encoder
                           ? "the encoder ignores the height stride; have the picture written with "
                             "its height as that stride, and give its width stride"
                           : "give the input description the strides that were written";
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

static void check_reader(const sa_access_set *set, const sa_picture_note *reader)
{
    uintptr_t start = (uintptr_t)reader->use.address;
    const sa_shadow *block = sa_accesses_block(set, start);
    const known_picture *known = block ? sa_range_find(block->pictures, start) : NULL;
    if (!known || known->node.range.start != start ||
        (known->exposed && !sa_fingerprints_match(&known->note.fingerprint, &reader->fingerprint)))
        return;
    const sa_picture_use *written = &known->note.use;
    sa_finding finding = {.kind = SA_PICTURE_MISMATCH,
                          .call = set->event.call,
                          .rule = format_fault(written, &reader->use),
                          .other = known->written_by,
                          .other_role = "written:",
                          .block = block};
    if (finding.rule)
        sa_finding_report(&finding, "%s was written as %s, and %s reads it as %s", reader->name,
                          written->format, reader->use.by_aipp ? "AIPP" : "this call",
                          reader->use.format);
    else
        check_geometry(finding, written, reader);
}

void sa_pictures_check(const sa_access_set *set, bool uncertain)
{
    SA_EACH_IN (const sa_picture_note, note, set->pictures)
        if (!note->written && !uncertain)
            check_reader(set, note);
    SA_EACH_IN (const sa_named_region, write, set->writes) {
        sa_shadow *block = sa_accesses_block(set, write->bytes.extent.start);
        if (block)
            sa_pictures_forget(block, &write->bytes);
    }
    if (!uncertain)
        carry(set, &set->copy);
    SA_EACH_IN (const sa_picture_note, note, set->pictures)
        if (note->written)
            remember(set, &(known_picture){.note = *note, .written_by = set->event.call},
                     (uintptr_t)note->use.address);
}
