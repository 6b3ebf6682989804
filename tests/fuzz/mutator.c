// Lets libFuzzer change one field deep in a protobuf message, and corrects the lengths around it.
// Otherwise nearly every insertion would end at the outermost length.
#include <string.h>

#include "fuzz.h"
#include "support.h"

// Weak, since the replaying build has no libFuzzer.
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

static void mutate_bytes(sa_buffer *out, sa_bytes bytes)
{
    enum { GROWTH = 256 };
    size_t start = out->size;
    sa_buffer_append(out, bytes.data, bytes.size);
    sa_buffer_extend(out, GROWTH);
    out->size = start + LLVMFuzzerMutate(out->data + start, bytes.size, bytes.size + GROWTH);
}

// Large fields are the likeliest to be chosen.
static void mutate_message(sa_buffer *out, sa_bytes message, uint64_t *random)
{
    const uint8_t *target = message.data + next_random(random) % (message.size + 1);
    sa_wire field = {.rest = message};
    bool found = false;
    while (!found && sa_wire_next(&field))
        found = target < field.rest.data;
    sa_wire end = field;
    while (sa_wire_next(&end))
        continue;
    uint64_t action = next_random(random) % 24;
    if (!found || end.damaged || action == 0) {
        mutate_bytes(out, message);
        return;
    }
    sa_buffer_append(out, message.data, (size_t)(field.whole.data - message.data));
    if (action == 1) // The field stands twice, and the second is changed. With 2 it is left out.
        sa_wire_put_field(out, &field);
    if (action != 2 && field.tag == SA_BYTES_TAG(field.tag >> 3)) {
        size_t begun = sa_wire_begin(out, field.tag);
        mutate_message(out, field.content, random);
        sa_wire_end(out, begun);
    } else if (action != 2) {
        uint64_t number = next_random(random);
        sa_wire_put_number(out, field.tag, number >> (action % 2 ? 59 : number % 64));
    }
    sa_buffer_append(out, field.rest.data, field.rest.size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    sa_buffer out = {0};
    mutate_message(&out, (sa_bytes){data, size}, &(uint64_t){seed});
    if (out.data && out.size <= max_size)
        memcpy(data, out.data, size = out.size);
    sa_buffer_free(&out);
    return size;
}
