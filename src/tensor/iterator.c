#include "tensor/iterator.h"

#include <stdalign.h>

#include "base/arith.h"

void sa_operand_init(sa_operand *operand, const sa_view *view, size_t rank, const int64_t *dims)
{
    sa_view wide = sa_view_broadcast(view, rank, dims);
    operand->view = view;
    sa_nest_of_views(&operand->nest, &wide, &wide);
}

void sa_iterator_init(sa_iterator *self, const sa_operand *operand, uint8_t *data, size_t element,
                      aclDataType computed, sa_convert_kernel *convert)
{
    aclDataType stored = operand->view->type;
    size_t size = sa_dtype_size(stored);
    bool converts = stored != computed || (uintptr_t)data & (size - 1);
    *self = (sa_iterator){{.nest = &operand->nest, .item_size = size, .data = data},
                          stored,
                          computed,
                          converts,
                          convert};
    sa_cursor_seek(&self->cursor, element);
}

size_t sa_iterator_direct_count(const sa_iterator *self)
{
    return self->converts ? 0 : sa_cursor_contiguous(&self->cursor);
}

// A conversion takes a contiguous run at once, and gathers anything else into a tile.
static size_t next_part(const sa_iterator *self, size_t wanted)
{
    return sa_min(wanted, sa_max(sa_cursor_contiguous(&self->cursor),
                                 SA_TILE_BYTES / self->cursor.item_size));
}

const void *sa_iterator_read(sa_iterator *self, void *buffer, size_t count)
{
    if (!self->converts)
        return sa_cursor_read(&self->cursor, buffer, count);
    alignas(64) uint8_t tile[SA_TILE_BYTES];
    for (size_t done = 0, part; done < count; done += part) {
        part = next_part(self, count - done);
        self->convert(self->computed, (uint8_t *)buffer + done * sa_dtype_size(self->computed),
                      self->stored, sa_cursor_read(&self->cursor, tile, part), part);
    }
    return buffer;
}

void *sa_iterator_destination(const sa_iterator *self, void *buffer, size_t count)
{
    return count <= sa_iterator_direct_count(self) ? sa_cursor_peek(&self->cursor) : buffer;
}

void sa_iterator_write(sa_iterator *self, const void *values, size_t count)
{
    if (!self->converts) {
        sa_cursor_write(&self->cursor, values, count);
        return;
    }
    alignas(64) uint8_t tile[SA_TILE_BYTES];
    for (size_t done = 0, part; done < count; done += part) {
        part = next_part(self, count - done);
        uint8_t *in_place = sa_cursor_borrow(&self->cursor, part);
        self->convert(self->stored, in_place ? in_place : tile, self->computed,
                      (const uint8_t *)values + done * sa_dtype_size(self->computed), part);
        if (!in_place)
            sa_cursor_write(&self->cursor, tile, part);
    }
}
