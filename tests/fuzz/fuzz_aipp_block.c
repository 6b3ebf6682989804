// A parameter block of dynamic AIPP, then a byte of choices.
#include <stdlib.h>

#include "aipp/dynamic.h"
#include "aipp/fields.h"
#include "fuzz.h"

enum { MAX_SOURCE_BYTES = 1 << 26 };

static void assert_reads_back(const sa_aipp_settings *settings)
{
    size_t count = settings->count, size = sa_aipp_block_size(count);
    void *block = malloc(size);
    sa_aipp_settings again;
    sa_aipp_xy output;
    sa_aipp_block_write(settings, block);
    assert(sa_aipp_block_read(block, size, count, MAX_SOURCE_BYTES, &again, &output) ==
           ACL_SUCCESS);
    for (size_t i = 0; i < count; i++)
        for (int field = SA_FIELD_FIRST_COMMON; field < SA_FIELD_COUNT; field++)
            assert(sa_aipp_field_get(settings, i, field) == sa_aipp_field_get(&again, i, field));
    sa_aipp_settings_free(&again);
    free(block);
}

bool fuzz(sa_bytes input)
{
    uint32_t choices = take_number(&input, 1);
    size_t count = choices >> 4 & 3;
    uint8_t *block = exact_copy(input);
    sa_aipp_settings settings;
    sa_aipp_xy size;
    aclError status =
        sa_aipp_block_read(block, input.size, count, MAX_SOURCE_BYTES, &settings, &size);
    free(block);
    if (status != ACL_SUCCESS)
        return false;
    for (size_t i = 0; i < count; i++) {
        sa_aipp_xy own = sa_aipp_output_size(&settings.common, &settings.images[i]);
        assert(own.w == size.w && own.h == size.h);
    }
    assert_reads_back(&settings);
    run_aipp(&settings, (sa_aipp_tensor){NULL, pixel_type(choices), count, 1 + (choices >> 2 & 3)});
    sa_aipp_settings_free(&settings);
    return true;
}
